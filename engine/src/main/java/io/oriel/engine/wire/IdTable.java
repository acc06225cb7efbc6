package io.oriel.engine.wire;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Objects that peers name by number. Lookup is one array access. Ids count up from 0, so one is
 * used again only after 2^31 others.
 */
public final class IdTable<T> {
  private record Entry<T>(int id, T value) {}

  private List<@Nullable Entry<T>> slots = emptySlots(16);
  private int nextId;
  private int size;

  public int add(T value) {
    if (2 * size >= slots.size()) {
      grow();
    }
    int id;
    do {
      id = nextId++ & Integer.MAX_VALUE;
    } while (slots.get(slot(id)) != null);
    slots.set(slot(id), new Entry<>(id, value));
    size++;
    return id;
  }

  public @Nullable T get(int id) {
    Entry<T> entry = slots.get(slot(id));
    return entry != null && entry.id == id ? entry.value : null;
  }

  public void remove(int id) {
    if (get(id) != null) {
      slots.set(slot(id), null);
      size--;
    }
  }

  public int size() {
    return size;
  }

  /** A copy. */
  public List<T> values() {
    return slots.stream().filter(Objects::nonNull).map(Entry::value).toList();
  }

  private int slot(int id) {
    return id & (slots.size() - 1);
  }

  /** Ids that differ modulo a size also differ modulo twice that size. */
  private void grow() {
    List<@Nullable Entry<T>> old = slots;
    slots = emptySlots(2 * old.size());
    for (Entry<T> entry : old) {
      if (entry != null) {
        slots.set(slot(entry.id), entry);
      }
    }
  }

  private List<@Nullable Entry<T>> emptySlots(int count) {
    return new ArrayList<>(Collections.<@Nullable Entry<T>>nCopies(count, null));
  }
}

package io.oriel.engine.window;

import io.oriel.AttributeKey;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The values cached on a window. Any thread; callbacks run outside the engine's lock. */
final class Attributes {
  private record Entry<T>(AttributeKey<T> key, T value) {
    void delete() {
      key.delete(value);
    }
  }

  /** Reentrant, since a callback may use the window's attributes. */
  private final ReentrantLock lock = new ReentrantLock();

  private final LinkedHashMap<AttributeKey<?>, Entry<?>> entries = new LinkedHashMap<>();

  <T> void predefine(AttributeKey<T> key, T value) {
    entries.put(key, new Entry<>(key, value));
  }

  @SuppressWarnings("unchecked") // An entry's value has its key's type.
  <T> Optional<T> get(AttributeKey<T> key) {
    lock.lock();
    try {
      return Optional.ofNullable((Entry<T>) entries.get(key)).map(Entry::value);
    } finally {
      lock.unlock();
    }
  }

  /** Null deletes. */
  <T> void set(AttributeKey<T> key, @Nullable T value) {
    if (key.isPredefined()) {
      throw new OrielException(ErrorClass.KEYVAL, key + " is predefined, and cannot be changed");
    }
    lock.lock();
    try {
      Entry<?> old = entries.get(key);
      if (old != null) {
        old.delete();
        entries.remove(key);
      }
      if (value != null) {
        entries.put(key, new Entry<>(key, value));
      }
    } finally {
      lock.unlock();
    }
  }

  /** Runs every callback, newest first, and returns what the first to fail threw. */
  @Nullable RuntimeException deleteAll() {
    RuntimeException first = null;
    lock.lock();
    try {
      for (AttributeKey<?> key : List.copyOf(entries.keySet()).reversed()) {
        try {
          if (!key.isPredefined()) {
            set(key, null);
          }
        } catch (RuntimeException e) {
          first = first == null ? e : first;
        }
      }
    } finally {
      lock.unlock();
    }
    return first;
  }
}

package io.oriel;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Names a value cached on a window, as an MPI keyval. Keys compare by identity, work on any window
 * and need no freeing. Callbacks run on the calling thread, and may call Oriel.
 */
public final class AttributeKey<T> {
  /** This rank's memory; empty in a dynamic window. */
  public static final AttributeKey<MemorySegment> BASE = predefined("BASE");

  /** The bytes of this rank's memory; 0 in a dynamic window. */
  public static final AttributeKey<Long> SIZE = predefined("SIZE");

  public static final AttributeKey<Integer> DISPLACEMENT_UNIT = predefined("DISPLACEMENT_UNIT");
  public static final AttributeKey<Flavor> FLAVOR = predefined("FLAVOR");
  public static final AttributeKey<MemoryModel> MODEL = predefined("MODEL");

  /** Gives a duplicate's value. MPI has no call that duplicates a window, so none runs it. */
  @FunctionalInterface
  public interface Copy<T, S> {
    Optional<T> copy(T value, S extraState);
  }

  /**
   * Runs when a value is replaced or deleted, and when its window is closed or freed. If it throws
   * on replace or delete, the call throws that and the value stays.
   */
  @FunctionalInterface
  public interface Delete<T, S> {
    void delete(T value, S extraState);
  }

  private final String name;
  private final boolean predefined;
  private final Function<T, Optional<T>> copy;
  private final Consumer<T> delete;

  private AttributeKey(
      String name, boolean predefined, Function<T, Optional<T>> copy, Consumer<T> delete) {
    this.name = name;
    this.predefined = predefined;
    this.copy = copy;
    this.delete = delete;
  }

  /** A key without callbacks. */
  public static <T> AttributeKey<T> create(String name) {
    return new AttributeKey<>(name, false, _ -> Optional.empty(), _ -> {});
  }

  public static <T, S> AttributeKey<T> create(
      String name, Copy<T, S> copy, Delete<T, S> delete, S extraState) {
    return new AttributeKey<>(
        name,
        false,
        value -> copy.copy(value, extraState),
        value -> delete.delete(value, extraState));
  }

  /** Predefined attributes can be read, but not set or deleted. */
  public boolean isPredefined() {
    return predefined;
  }

  /** Runs the copy callback. */
  public Optional<T> copy(T value) {
    return copy.apply(value);
  }

  /** Runs the delete callback. */
  public void delete(T value) {
    delete.accept(value);
  }

  @Override
  public String toString() {
    return name;
  }

  private static <T> AttributeKey<T> predefined(String name) {
    return new AttributeKey<>(name, true, _ -> Optional.empty(), _ -> {});
  }
}

package io.oriel.engine.rma;

import io.oriel.Element;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Scalars;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * How an origin reaches its targets. Arguments and epochs have been checked, and no transfer is
 * empty. A source is free on return. A result may be written by any thread until it is complete.
 */
public interface Component {
  /** Whether transfers and flushes need no lock, and are complete locally on return. */
  default boolean isImmediate() {
    return false;
  }

  void put(int target, long offset, MemorySegment source, long sourceOffset, long bytes);

  default void putStrided(
      int target,
      long offset,
      long stride,
      MemorySegment source,
      long sourceOffset,
      long sourceStride,
      long length,
      long pieces) {
    for (long i = 0; i < pieces; i++) {
      put(target, offset + i * stride, source, sourceOffset + i * sourceStride, length);
    }
  }

  void get(int target, long offset, MemorySegment result, long resultOffset, long bytes);

  /** Under NO_OP the source is not read. */
  void accumulate(
      int target,
      long offset,
      Op op,
      Element element,
      MemorySegment source,
      long sourceOffset,
      @Nullable MemorySegment result,
      long resultOffset,
      long bytes);

  /** Waits. Values are as {@link Scalars} holds them. */
  long fetchAndOp(int target, long offset, Op op, Element element, long operand);

  long compareAndSwap(int target, long offset, Element element, long expected, long replacement);

  void flush(int target);

  void flushAll();

  void flushLocal(int target);

  void flushLocalAll();

  /** Sends what has been issued to the target, and follows it to local completion. */
  Operation track(int target);

  /** With {@code mayDefer}, it may return first and hold operations back until the grant. */
  void lock(int target, LockMode mode, boolean mayDefer);

  /** Flushes, and releases the lock. */
  void unlock(int target, LockMode mode);

  /** Whether a lock has had to queue since the last time this was asked. */
  boolean takeContended();

  /** Whether the lock on the target has been requested, and has yet to be granted. */
  default boolean isDeferred(int target) {
    return false;
  }

  /**
   * Once for each deferred lock, after its grant: the nanoseconds it queued. Otherwise negative.
   */
  default long takeDeferredWait() {
    return -1;
  }

  /**
   * Completes all operations here. At each target they take effect before it sees a signal that
   * this rank sends it next, and before any later operation of this rank's.
   */
  default void flushBeforeSignals() {
    flushAll();
  }

  /** Throws, once, if a target has refused an access that only it could check. */
  default void checkRefused() {}

  default void checkRefused(int target) {}
}

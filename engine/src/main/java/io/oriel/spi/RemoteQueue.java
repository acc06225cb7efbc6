package io.oriel.spi;

import io.oriel.spi.RemoteMemory.Region;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Operations on one rank's memory. They start at the target in the order queued, and an atomic acts
 * only after all earlier writes are visible there. A read may observe a later write or atomic.
 *
 * <p>Operations may be held back until {@link #submit}, so that they share one post. A queue that
 * refuses work has submitted what it holds, and polling makes room. Local segments may be heap or
 * native, and are only touched with checked accesses. The engine has checked all ranges, and that
 * atomics are aligned.
 */
public interface RemoteQueue {
  /** Queues a prefix and returns its length, 0 if there is no room. The source is free at once. */
  long write(Region region, long offset, MemorySegment source, long sourceOffset, long length);

  /** Queues a prefix and returns its length, 0 if there is no room. A poll fills the result. */
  long read(Region region, long offset, MemorySegment result, long resultOffset, long length);

  /** Returns false if there is no room. A poll stores the old value, at any alignment. */
  boolean fetchAdd(
      Region region, long offset, long addend, @Nullable MemorySegment result, long resultOffset);

  /** Returns false if there is no room. A poll stores the old value, at any alignment. */
  boolean compareSwap(
      Region region,
      long offset,
      long expected,
      long replacement,
      MemorySegment result,
      long resultOffset);

  /** A mark for all that has been queued so far. Marks start at 0 and never decrease. */
  long mark();

  /** Posts what is held back. Cheap when nothing is. */
  void submit();

  /**
   * Whether every read and atomic up to the mark has stored its result. The engine asks only of
   * marks taken straight after a read or an atomic, and submitted since.
   */
  boolean isComplete(long mark);
}

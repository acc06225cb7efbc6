package io.oriel.engine.rma;

import io.oriel.engine.wire.Wait;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteQueue;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An origin's operations on one target's registered memory. An atomic acts after all earlier
 * writes, so its completion is a flush.
 */
final class NicLink {
  /** From this size a transfer is posted at once, to overlap with the caller's work. */
  private static final long EAGER_POST_BYTES = 16 << 10;

  final Region memory;
  final Region control;

  private final Peers peers;
  private final int target;
  private final RemoteQueue queue;
  private final long flushWord;

  /** Whether a write has been queued that no atomic has followed. */
  private boolean unconfirmed;

  /** The mark of the last read or atomic, or 0. */
  private long awaited;

  NicLink(
      Peers peers, int target, RemoteQueue queue, Region memory, Region control, long flushWord) {
    this.peers = peers;
    this.target = target;
    this.queue = queue;
    this.memory = memory;
    this.control = control;
    this.flushWord = flushWord;
  }

  void write(long offset, MemorySegment source, long sourceOffset, long bytes) {
    Wait stall = null;
    for (long done = 0; done < bytes; ) {
      long taken = queue.write(memory, offset + done, source, sourceOffset + done, bytes - done);
      stall = taken > 0 ? null : awaitRoom(stall);
      done += taken;
    }
    unconfirmed = true;
    if (bytes >= EAGER_POST_BYTES) {
      queue.submit();
    }
  }

  void read(long offset, MemorySegment result, long resultOffset, long bytes) {
    Wait stall = null;
    for (long done = 0; done < bytes; ) {
      long taken = queue.read(memory, offset + done, result, resultOffset + done, bytes - done);
      stall = taken > 0 ? null : awaitRoom(stall);
      done += taken;
    }
    awaited = queue.mark();
    if (bytes >= EAGER_POST_BYTES) {
      queue.submit();
    }
  }

  void fetchAdd(Region region, long offset, long addend, @Nullable MemorySegment result, long at) {
    for (Wait stall = null; !queue.fetchAdd(region, offset, addend, result, at); ) {
      stall = awaitRoom(stall);
    }
    queuedAtomic();
  }

  void compareSwap(long offset, long expected, long replacement, MemorySegment result, long at) {
    Wait stall = null;
    while (!queue.compareSwap(memory, offset, expected, replacement, result, at)) {
      stall = awaitRoom(stall);
    }
    queuedAtomic();
  }

  /** Posts, and returns the mark at which all results so far are here. */
  long localMark() {
    queue.submit();
    return awaited;
  }

  /** Posts, and returns the mark at which everything so far has taken effect. */
  long remoteMark() {
    if (unconfirmed) {
      fetchAdd(control, flushWord, 1, null, 0);
    }
    return localMark();
  }

  boolean hasReached(long mark) {
    return mark == 0 || queue.isComplete(mark);
  }

  boolean isQuiet() {
    return !unconfirmed && hasReached(localMark());
  }

  /** Waits for all results so far. If there are none to come, writes stay held back. */
  void awaitResults() {
    long mark = awaited;
    if (mark != 0) {
      await(localMark());
      awaited = awaited == mark ? 0 : awaited;
    }
  }

  void awaitEffects() {
    remoteMark();
    awaitResults();
  }

  private void await(long mark) {
    for (Wait stall = null; !queue.isComplete(mark); ) {
      stall = awaitRoom(stall);
    }
  }

  /** One step of a wait, which begins here unless it has. */
  private Wait awaitRoom(@Nullable Wait begun) {
    Wait wait = begun != null ? begun : peers.waitFor("room in the send queue", target);
    wait.step();
    return wait;
  }

  private void queuedAtomic() {
    awaited = queue.mark();
    unconfirmed = false;
  }
}

package io.oriel.transport.shm;

import io.oriel.spi.Link;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** The writing end of a {@link Ring}, which lies in the reader's file. */
final class RingWriter {
  private final MemorySegment ring;
  private final Doorbell reader;
  private final int sender;
  private long slot;
  private long bulkPosition;
  private long slotLimit = Ring.SLOTS;
  private long bulkLimit = Ring.BULK_BYTES;
  private boolean waiting;

  RingWriter(MemorySegment ring, Doorbell reader, int sender) {
    this.ring = ring;
    this.reader = reader;
    this.sender = sender;
  }

  /** As {@link Link#write}. If it takes less than all, the reader will ring when there is room. */
  int write(
      MemorySegment head,
      long headOffset,
      int headLength,
      MemorySegment body,
      long bodyOffset,
      int bodyLength) {
    int total = (int) Math.min((long) headLength + bodyLength, Integer.MAX_VALUE);
    int taken = 0;
    while (taken < total && hasRoomOrWaits()) {
      int length = Math.min(total - taken, longestPiece());
      long at = Ring.pieceOffset(length, slot, bulkPosition);
      int fromHead = Math.min(Math.max(headLength - taken, 0), length);
      if (fromHead > 0) {
        MemorySegment.copy(head, headOffset + taken, ring, at, fromHead);
      }
      if (fromHead < length) {
        long from = bodyOffset + taken + fromHead - headLength;
        MemorySegment.copy(body, from, ring, at + fromHead, length - fromHead);
      }
      Ring.WORD.setRelease(ring, Ring.slotOffset(slot), Ring.announcement(slot, length));
      slot++;
      bulkPosition += Ring.footprint(length);
      taken += length;
    }
    if (taken > 0) {
      if (taken == total) {
        setWaiting(false);
      }
      alertReader();
    }
    return taken;
  }

  boolean isWaiting() {
    return waiting;
  }

  /** True once for each wait, when room has come. */
  boolean endWaitIfRoom() {
    if (waiting && hasRoom()) {
      setWaiting(false);
      return true;
    }
    return false;
  }

  /** The fence orders the announcements before the looks at whether the reader polls or sleeps. */
  private void alertReader() {
    VarHandle.fullFence();
    if ((long) Ring.WORD.getVolatile(ring, Ring.WATCHED) == 0) {
      reader.knock(sender);
    }
    reader.ring();
  }

  /** Looks again after asking to be woken: the reader frees room and then reads the request. */
  private boolean hasRoomOrWaits() {
    if (hasRoom()) {
      return true;
    }
    setWaiting(true);
    return hasRoom();
  }

  private boolean hasRoom() {
    if (slot == slotLimit || bulkPosition == bulkLimit) {
      slotLimit = (long) Ring.WORD.getVolatile(ring, Ring.SLOTS_FREED) + Ring.SLOTS;
      bulkLimit = (long) Ring.WORD.getVolatile(ring, Ring.BULK_FREED) + Ring.BULK_BYTES;
    }
    return slot < slotLimit && bulkPosition < bulkLimit;
  }

  private int longestPiece() {
    long toEnd = Ring.BYTES - Ring.bulkOffset(bulkPosition);
    return (int) Math.min(Ring.MAX_PIECE_BYTES, Math.min(toEnd, bulkLimit - bulkPosition));
  }

  private void setWaiting(boolean now) {
    if (waiting != now) {
      waiting = now;
      Ring.WORD.setVolatile(ring, Ring.WRITER_WAITS, now ? 1L : 0L);
    }
  }
}

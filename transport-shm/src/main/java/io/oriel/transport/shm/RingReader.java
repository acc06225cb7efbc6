package io.oriel.transport.shm;

import io.oriel.spi.Link;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** The reading end of a {@link Ring}. */
final class RingReader {
  private final MemorySegment ring;
  private final Doorbell writer;
  private long slot;
  private long bulkPosition;
  private long slotsFreed;
  private long bulkFreed;
  private int readOfPiece;

  RingReader(MemorySegment ring, Doorbell writer) {
    this.ring = ring;
    this.writer = writer;
  }

  boolean hasBytes() {
    return pieceLength() > 0;
  }

  /** As {@link Link#read}. */
  int read(MemorySegment destination, long offset, int length) {
    int count = 0;
    while (count < length) {
      int piece = pieceLength();
      if (piece == 0) {
        break;
      }
      int part = Math.min(piece - readOfPiece, length - count);
      long at = Ring.pieceOffset(piece, slot, bulkPosition) + readOfPiece;
      MemorySegment.copy(ring, at, destination, offset + count, part);
      count += part;
      readOfPiece += part;
      if (readOfPiece == piece) {
        free(piece);
      }
    }
    return count;
  }

  /** After turning this off, look once more: a writer may have seen it on, and not knocked. */
  void setWatched(boolean watched) {
    Ring.WORD.setVolatile(ring, Ring.WATCHED, watched ? 1L : 0L);
  }

  private int pieceLength() {
    return Ring.announcedLength(slot, (long) Ring.WORD.getVolatile(ring, Ring.slotOffset(slot)));
  }

  private void free(int piece) {
    readOfPiece = 0;
    slot++;
    bulkPosition += Ring.footprint(piece);
    if (slot - slotsFreed >= Ring.SLOTS / 8 || bulkPosition - bulkFreed >= Ring.BULK_BYTES / 8) {
      giveRoomBack();
    }
  }

  /** An eighth at a time. A writer that finds the ring full has left more than that to read. */
  private void giveRoomBack() {
    slotsFreed = slot;
    bulkFreed = bulkPosition;
    Ring.WORD.setRelease(ring, Ring.BULK_FREED, bulkPosition);
    Ring.WORD.setRelease(ring, Ring.SLOTS_FREED, slot);
    // Orders the freeing before the look at whether the writer waits for it.
    VarHandle.fullFence();
    if ((long) Ring.WORD.getVolatile(ring, Ring.WRITER_WAITS) != 0) {
      writer.ring();
    }
  }
}

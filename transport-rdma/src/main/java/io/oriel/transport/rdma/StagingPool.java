package io.oriel.transport.rdma;

import java.util.stream.IntStream;

/**
 * The registered memory through which all peers' operations pass. Pieces are cut one after another
 * from an open chunk, and a chunk is free again once all its pieces have been released.
 */
final class StagingPool {
  static final int BYTES = 2 << 20;
  static final int CHUNK_BYTES = 64 << 10;
  static final int NO_ROOM = -1;

  private final int chunkShift;
  private final int[] pieces;
  private final int[] free;
  private int freeCount;
  private int open;
  private int cursor;

  /** No chunk spans two memory regions of the given size. */
  StagingPool(long regionBytes) {
    chunkShift = Long.numberOfTrailingZeros(Math.min(CHUNK_BYTES, regionBytes));
    pieces = new int[BYTES >> chunkShift];
    free = IntStream.range(1, pieces.length).toArray();
    freeCount = free.length;
  }

  /** The aligned offset of room for a piece, or {@link #NO_ROOM}. Only {@link #take} claims it. */
  int find(int length) {
    int aligned = (cursor + Long.BYTES - 1) & -Long.BYTES;
    if (fits(aligned, length)) {
      return aligned;
    }
    return freeCount == 0 ? NO_ROOM : free[freeCount - 1] << chunkShift;
  }

  /** Claims what {@link #find} has just returned. */
  void take(int offset, int length) {
    int chunk = offset >> chunkShift;
    if (chunk != open) {
      freeCount--;
      open = chunk;
    }
    pieces[chunk]++;
    cursor = offset + length;
  }

  /** Whether a piece is the newest, and has that much room after it. */
  boolean canGrow(int offset, int length, int more) {
    return offset >> chunkShift == open && offset + length == cursor && fits(cursor, more);
  }

  void grow(int more) {
    cursor += more;
  }

  void release(int offset) {
    int chunk = offset >> chunkShift;
    if (--pieces[chunk] > 0) {
      return;
    }
    if (chunk == open) {
      cursor = chunk << chunkShift;
    } else {
      free[freeCount++] = chunk;
    }
  }

  private boolean fits(int offset, int length) {
    return offset + length <= (open + 1) << chunkShift;
  }
}

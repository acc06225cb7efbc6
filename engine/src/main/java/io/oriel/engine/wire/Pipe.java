package io.oriel.engine.wire;

import io.oriel.spi.Link;
import java.lang.foreign.MemorySegment;

/** A link whose writes are its own reads. One thread may write while another reads. */
public final class Pipe implements Link {
  private static final int CAPACITY = 64 << 10;

  private final MemorySegment ring = MemorySegment.ofArray(new byte[CAPACITY]);

  // Each is stored by one side only, after the bytes that it covers.
  private volatile long written;
  private volatile long consumed;

  /** Set before a write looks for room, and cleared if there was enough. */
  private volatile boolean refused;

  /** For the reader, after a read: whether the writer may be waiting for the room it made. */
  public boolean hasWaitingWriter() {
    return refused;
  }

  public boolean isEmpty() {
    return written == consumed;
  }

  @Override
  public int write(
      MemorySegment head,
      long headOffset,
      int headLength,
      MemorySegment body,
      long bodyOffset,
      int bodyLength) {
    refused = true;
    int taken = write(head, headOffset, headLength);
    if (taken == headLength) {
      taken += write(body, bodyOffset, bodyLength);
    }
    refused = taken < headLength + bodyLength;
    return taken;
  }

  @Override
  public int read(MemorySegment destination, long offset, int length) {
    long position = consumed;
    int count = (int) Math.min(length, written - position);
    int at = (int) (position % CAPACITY);
    int beforeWrap = Math.min(count, CAPACITY - at);
    MemorySegment.copy(ring, at, destination, offset, beforeWrap);
    MemorySegment.copy(ring, 0, destination, offset + beforeWrap, count - beforeWrap);
    consumed = position + count;
    return count;
  }

  private int write(MemorySegment source, long offset, int length) {
    long position = written;
    int count = (int) Math.min(length, CAPACITY - (position - consumed));
    int at = (int) (position % CAPACITY);
    int beforeWrap = Math.min(count, CAPACITY - at);
    MemorySegment.copy(source, offset, ring, at, beforeWrap);
    MemorySegment.copy(source, offset + beforeWrap, ring, 0, count - beforeWrap);
    written = position + count;
    return count;
  }
}

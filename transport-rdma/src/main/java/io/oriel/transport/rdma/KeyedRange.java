package io.oriel.transport.rdma;

import io.oriel.spi.RemoteMemory.Region;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Registered addresses and the keys of the memory regions that cover them. The regions are cut at
 * multiples of their size from the aligned word that holds the first byte, so no atomic spans two.
 */
final class KeyedRange implements Region {
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int DESCRIPTOR_BYTES = 4096;
  static final int MAX_REMOTE_KEYS = (DESCRIPTOR_BYTES - HEADER_BYTES) / Integer.BYTES;

  private final long start;
  private final int regionShift;
  private final int[] keys;

  KeyedRange(long start, long regionBytes, int[] keys) {
    this.start = start;
    this.regionShift = Long.numberOfTrailingZeros(regionBytes);
    this.keys = keys;
  }

  static long regionsFor(MemorySegment memory, long regionBytes) {
    return Math.ceilDiv(memory.address() % Long.BYTES + memory.byteSize(), regionBytes);
  }

  static KeyedRange decode(byte[] descriptor) {
    ByteBuffer in = ByteBuffer.wrap(descriptor);
    long start = in.getLong();
    long regionBytes = 1L << in.getInt();
    int[] keys = new int[in.remaining() / Integer.BYTES];
    in.asIntBuffer().get(keys);
    return new KeyedRange(start, regionBytes, keys);
  }

  byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + keys.length * Integer.BYTES);
    out.putLong(start).putInt(regionShift).asIntBuffer().put(keys);
    return out.array();
  }

  long address(long offset) {
    return start + offset;
  }

  int key(long offset) {
    return keys[(int) (fromAlignedStart(offset) >>> regionShift)];
  }

  /** The bytes from the offset to the next cut. */
  long contiguous(long offset) {
    long regionBytes = 1L << regionShift;
    return regionBytes - (fromAlignedStart(offset) & (regionBytes - 1));
  }

  private long fromAlignedStart(long offset) {
    return (start & (Long.BYTES - 1)) + offset;
  }
}

package io.oriel.bindings;

import io.oriel.Buffer;
import io.oriel.TypeMap;
import java.lang.foreign.MemorySegment;

/** A collective's buffer as unbroken bytes: the program's own if they are dense, or else a copy. */
final class Packed {
  static final Packed NONE = new Packed(Buffer.of(MemorySegment.NULL));

  final MemorySegment bytes;
  private final Buffer buffer;
  private final boolean isCopy;

  Packed(Buffer buffer) {
    this.buffer = buffer;
    this.isCopy = !buffer.type().map().isDense();
    this.bytes = isCopy ? scratch(buffer.bytes()) : buffer.memory();
  }

  static MemorySegment scratch(long size) {
    return MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(size, Long.BYTES))])
        .asSlice(0, size);
  }

  /** Returns the bytes, holding what the program's buffer does. */
  MemorySegment load() {
    copy(true);
    return bytes;
  }

  void store() {
    copy(false);
  }

  private void copy(boolean inward) {
    if (!isCopy || bytes.byteSize() == 0) {
      return;
    }
    TypeMap map = buffer.type().map();
    long packed = 0;
    for (long item = 0; item < buffer.count(); item++) {
      for (int run = 0; run < map.runCount(); run++) {
        long length = map.blockLength(run);
        long at = buffer.offset() + item * map.extent() + map.offset(run);
        for (long block = 0; block < map.blocks(run); block++) {
          if (inward) {
            MemorySegment.copy(buffer.memory(), at, bytes, packed, length);
          } else {
            MemorySegment.copy(bytes, packed, buffer.memory(), at, length);
          }
          at += map.stride(run);
          packed += length;
        }
      }
    }
  }
}

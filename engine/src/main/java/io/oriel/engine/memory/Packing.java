package io.oriel.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.Buffer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Copies between strided and packed memory. */
public final class Packing {
  /** From this size, the C library's copy repays its call. */
  private static final long LIBC_COPY_BYTES = 64 << 10;

  private static final ValueLayout.OfLong WORD = JAVA_LONG_UNALIGNED;

  private Packing() {}

  /** The selected bytes, end to end: a view if they lie so already, otherwise a copy. */
  public static MemorySegment packed(Buffer buffer) {
    if (isPacked(buffer)) {
      return view(buffer);
    }
    MemorySegment packed = Segments.temporary(buffer.bytes());
    transfer(buffer, packed, true);
    return packed;
  }

  public static boolean isPacked(Buffer buffer) {
    return buffer.bytes() == 0 || buffer.type().map().isDense();
  }

  /** The selection of a packed buffer. */
  public static MemorySegment view(Buffer buffer) {
    return buffer.memory().asSlice(buffer.bytes() == 0 ? 0 : buffer.offset(), buffer.bytes());
  }

  /** Fills as much of the buffer as there are packed bytes. */
  public static void unpack(MemorySegment packed, Buffer buffer) {
    transfer(buffer, packed, false);
  }

  /** A single word is the commonest transfer, and far cheaper than a general copy. */
  public static void copy(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
    if (bytes == Long.BYTES) {
      to.set(WORD, toOffset, from.get(WORD, fromOffset));
    } else if (bytes >= LIBC_COPY_BYTES && from.isNative() && to.isNative()) {
      NativeMemory.copy(from, fromOffset, to, toOffset, bytes);
    } else {
      MemorySegment.copy(from, fromOffset, to, toOffset, bytes);
    }
  }

  public static void copyStrided(
      MemorySegment from,
      long fromOffset,
      long fromStride,
      MemorySegment to,
      long toOffset,
      long toStride,
      long length,
      long pieces) {
    if (fromStride == length && toStride == length) {
      copy(from, fromOffset, to, toOffset, length * pieces);
    } else if (length == Long.BYTES && pieces <= Integer.MAX_VALUE) {
      copyWords(from, fromOffset, fromStride, to, toOffset, toStride, (int) pieces);
    } else {
      for (long i = 0; i < pieces; i++) {
        MemorySegment.copy(from, fromOffset + i * fromStride, to, toOffset + i * toStride, length);
      }
    }
  }

  /**
   * An int counter and a constant stride let the compiler drop a side's bounds checks. Those cost
   * most beside the densest stride, every other word: one part of complex numbers, or of pairs.
   */
  private static void copyWords(
      MemorySegment from,
      long fromOffset,
      long fromStride,
      MemorySegment to,
      long toOffset,
      long toStride,
      int words) {
    if (fromStride == 8 && toStride == 16) {
      for (int i = 0; i < words; i++) {
        to.set(WORD, toOffset + 16L * i, from.get(WORD, fromOffset + 8L * i));
      }
    } else if (fromStride == 16 && toStride == 8) {
      for (int i = 0; i < words; i++) {
        to.set(WORD, toOffset + 8L * i, from.get(WORD, fromOffset + 16L * i));
      }
    } else if (fromStride == 8) {
      for (int i = 0; i < words; i++) {
        to.set(WORD, toOffset + toStride * i, from.get(WORD, fromOffset + 8L * i));
      }
    } else if (toStride == 8) {
      for (int i = 0; i < words; i++) {
        to.set(WORD, toOffset + 8L * i, from.get(WORD, fromOffset + fromStride * i));
      }
    } else {
      for (int i = 0; i < words; i++) {
        to.set(WORD, toOffset + toStride * i, from.get(WORD, fromOffset + fromStride * i));
      }
    }
  }

  private static void transfer(Buffer buffer, MemorySegment packed, boolean pack) {
    if (packed.byteSize() == 0) {
      return;
    }
    BlockCursor cursor = BlockCursor.over(buffer);
    for (long done = 0; done < packed.byteSize(); ) {
      long left = packed.byteSize() - done;
      long length = Math.min(cursor.length(), left);
      long pieces = Math.min(cursor.pieces(length), left / length);
      long stride = cursor.stride(length);
      if (pack) {
        copyStrided(buffer.memory(), cursor.offset(), stride, packed, done, length, length, pieces);
      } else {
        copyStrided(packed, done, length, buffer.memory(), cursor.offset(), stride, length, pieces);
      }
      cursor.advance(length, pieces);
      done += length * pieces;
    }
  }
}

package io.oriel.it.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.SplittableRandom;

/** Buffers to send, and ways to read and compare them. */
public final class Data {
  private Data() {}

  public static MemorySegment longs(long... values) {
    return MemorySegment.ofArray(values);
  }

  public static MemorySegment ints(int... values) {
    return MemorySegment.ofArray(values);
  }

  public static MemorySegment zeros(long bytes) {
    return MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
  }

  /** Heap bytes that depend on the seed alone. */
  public static MemorySegment noise(long seed, long bytes) {
    byte[] values = new byte[Math.toIntExact(bytes)];
    new SplittableRandom(seed).nextBytes(values);
    return MemorySegment.ofArray(values);
  }

  public static MemorySegment nativeCopy(MemorySegment source) {
    return Arena.ofAuto().allocate(source.byteSize(), 16).copyFrom(source);
  }

  public static long[] longsOf(MemorySegment memory) {
    return memory.toArray(JAVA_LONG_UNALIGNED);
  }

  public static int[] intsOf(MemorySegment memory) {
    return memory.toArray(JAVA_INT_UNALIGNED);
  }

  public static long longAt(Window window, long offset) {
    window.sync();
    return window.local().get(JAVA_LONG_UNALIGNED, offset);
  }

  public static void assertBytes(MemorySegment actual, MemorySegment expected, String what) {
    long at = actual.mismatch(expected);
    if (at >= 0) {
      throw new AssertionError(
          "%s: from byte %d of %d, expected [%s] but found [%s]"
              .formatted(what, at, expected.byteSize(), hex(expected, at), hex(actual, at)));
    }
  }

  private static String hex(MemorySegment memory, long from) {
    long length = Math.min(16, memory.byteSize() - from);
    return HexFormat.ofDelimiter(" ").formatHex(memory.asSlice(from, length).toArray(JAVA_BYTE));
  }
}

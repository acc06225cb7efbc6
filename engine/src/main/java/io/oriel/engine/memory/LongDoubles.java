package io.oriel.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.oriel.Op;
import java.lang.foreign.MemorySegment;

/**
 * The little-endian formats of C's long double. They have the same exponents, so both are loaded
 * exactly as the two halves of a binary128, on which {@link Quads} computes.
 */
enum LongDoubles {
  /** 64 bits of significand, the leading one included, then sign and exponent. Then padding. */
  X87(49) {
    @Override
    long high(MemorySegment memory, long at) {
      long significand = memory.get(JAVA_LONG_UNALIGNED, at);
      long high =
          (long) memory.get(JAVA_SHORT_UNALIGNED, at + Long.BYTES) << 48 | significand << 1 >>> 16;
      // Where the leading bit contradicts the exponent, these are the processor's readings.
      if ((high & Quads.INFINITY) == 0) {
        return significand < 0 ? high | Quads.LEADING_ONE : high;
      }
      return significand < 0 ? high : Quads.NAN;
    }

    @Override
    long low(MemorySegment memory, long at) {
      return memory.get(JAVA_LONG_UNALIGNED, at) << 49;
    }

    @Override
    void store(MemorySegment memory, long at, long high, long low) {
      long leading = (high & Quads.INFINITY) == 0 ? 0 : Long.MIN_VALUE;
      memory.set(JAVA_LONG_UNALIGNED, at, leading | high << 16 >>> 1 | low >>> 49);
      memory.set(JAVA_SHORT_UNALIGNED, at + Long.BYTES, (short) (high >>> 48));
    }
  },

  BINARY128(0) {
    @Override
    long high(MemorySegment memory, long at) {
      return memory.get(JAVA_LONG_UNALIGNED, at + Long.BYTES);
    }

    @Override
    long low(MemorySegment memory, long at) {
      return memory.get(JAVA_LONG_UNALIGNED, at);
    }

    @Override
    void store(MemorySegment memory, long at, long high, long low) {
      memory.set(JAVA_LONG_UNALIGNED, at, low);
      memory.set(JAVA_LONG_UNALIGNED, at + Long.BYTES, high);
    }
  };

  static final int BYTES = 16;
  static final LongDoubles NATIVE = "amd64".equals(System.getProperty("os.arch")) ? X87 : BINARY128;

  /** The low bits of a binary128's fraction that this format lacks. */
  final int missingBits;

  LongDoubles(int missingBits) {
    this.missingBits = missingBits;
  }

  abstract long high(MemorySegment memory, long at);

  abstract long low(MemorySegment memory, long at);

  /** The missing bits must be 0. */
  abstract void store(MemorySegment memory, long at, long high, long low);

  /** Combines one element of the source into one of the target. */
  final void combine(Op op, MemorySegment target, long at, MemorySegment source, long from) {
    long aHigh = high(target, at);
    long aLow = low(target, at);
    long bHigh = high(source, from);
    long bLow = low(source, from);
    switch (op) {
      case SUM -> Quads.add(aHigh, aLow, bHigh, bLow, this, target, at);
      case PROD -> Quads.multiply(aHigh, aLow, bHigh, bLow, this, target, at);
      case MIN, MAX -> {
        // As Math.min and Math.max: a NaN wins, and -0.0 is below 0.0.
        boolean less = Quads.order(bHigh, bLow, aHigh, aLow) < 0;
        if (!Quads.isNan(aHigh, aLow) && (Quads.isNan(bHigh, bLow) || less == (op == Op.MIN))) {
          store(target, at, bHigh, bLow);
        }
      }
      default -> throw new IllegalArgumentException(op + " on floating point");
    }
  }

  /** The zeros are equal, and NaN is the greatest value. */
  final int compare(MemorySegment left, long leftAt, MemorySegment right, long rightAt) {
    long aHigh = high(left, leftAt);
    long aLow = low(left, leftAt);
    long bHigh = high(right, rightAt);
    long bLow = low(right, rightAt);
    if (Quads.isNan(aHigh, aLow) || Quads.isNan(bHigh, bLow)) {
      return Boolean.compare(Quads.isNan(aHigh, aLow), Quads.isNan(bHigh, bLow));
    }
    return Quads.isZero(aHigh, aLow) && Quads.isZero(bHigh, bLow)
        ? 0
        : Quads.order(aHigh, aLow, bHigh, bLow);
  }
}

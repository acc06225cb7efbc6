package io.oriel.engine.memory;

import java.lang.foreign.MemorySegment;

/**
 * IEEE binary128 arithmetic on high and low halves. A result is rounded once, to the nearest value
 * of the given format with ties to even, and stored.
 *
 * <p>A working significand has 128 bits, of which bit 126 has the exponent's weight. Its bit 0 is
 * sticky: it is set if anything but zeros has been shifted out.
 */
final class Quads {
  static final long SIGN = Long.MIN_VALUE;
  static final long LEADING_ONE = 1L << 48;
  static final long INFINITY = 0x7fffL << 48;
  static final long NAN = INFINITY | 1L << 47;

  private static final int BIAS = 0x3fff;
  private static final int INFINITE_EXPONENT = 0x7fff;
  private static final int GUARD_BITS = 14;

  private Quads() {}

  static boolean isZero(long high, long low) {
    return (high << 1 | low) == 0;
  }

  static boolean isNan(long high, long low) {
    return compareMagnitudes(high, low, INFINITY, 0) > 0;
  }

  /** Of two numbers, with -0.0 below 0.0. */
  static int order(long aHigh, long aLow, long bHigh, long bLow) {
    int order = (aHigh ^ bHigh) < 0 ? 1 : compareMagnitudes(aHigh, aLow, bHigh, bLow);
    return aHigh < 0 ? -order : order;
  }

  static void add(
      long aHigh, long aLow, long bHigh, long bLow, LongDoubles format, MemorySegment to, long at) {
    if (compareMagnitudes(aHigh, aLow, bHigh, bLow) >= 0) {
      addSmaller(aHigh, aLow, bHigh, bLow, format, to, at);
    } else {
      addSmaller(bHigh, bLow, aHigh, aLow, format, to, at);
    }
  }

  static void multiply(
      long aHigh, long aLow, long bHigh, long bLow, LongDoubles format, MemorySegment to, long at) {
    long sign = (aHigh ^ bHigh) & SIGN;
    boolean zero = isZero(aHigh, aLow) || isZero(bHigh, bLow);
    if (isNan(aHigh, aLow)) {
      format.store(to, at, aHigh | NAN, aLow);
    } else if (isNan(bHigh, bLow)) {
      format.store(to, at, bHigh | NAN, bLow);
    } else if (!isFinite(aHigh) || !isFinite(bHigh)) {
      format.store(to, at, zero ? NAN : sign | INFINITY, 0);
    } else if (zero) {
      format.store(to, at, sign, 0);
    } else {
      multiplyFinite(aHigh, aLow, bHigh, bLow, format, to, at);
    }
  }

  /** By magnitude, NaN comes above infinity, so if the first is finite then both are. */
  private static void addSmaller(
      long aHigh, long aLow, long bHigh, long bLow, LongDoubles format, MemorySegment to, long at) {
    boolean opposed = (aHigh ^ bHigh) < 0;
    if (!isFinite(aHigh)) {
      boolean invalid = isNan(aHigh, aLow) || (opposed && !isFinite(bHigh));
      format.store(to, at, invalid ? aHigh | NAN : aHigh, aLow);
      return;
    }
    long x1 = leftHigh(significand(aHigh), aLow, GUARD_BITS);
    long x0 = aLow << GUARD_BITS;
    long unaligned = leftHigh(significand(bHigh), bLow, GUARD_BITS);
    int distance = exponent(aHigh) - exponent(bHigh);
    long y1 = rightHigh(unaligned, distance);
    long y0 = rightLow(unaligned, bLow << GUARD_BITS, distance);
    long low = opposed ? x0 - y0 : x0 + y0;
    long high = opposed ? x1 - y1 - below(x0, y0) : x1 + y1 + below(low, x0);
    if ((high | low) == 0) {
      format.store(to, at, aHigh & bHigh & SIGN, 0);
    } else {
      normalise(aHigh & SIGN, exponent(aHigh), high, low, format, to, at);
    }
  }

  /** With both significands shifted up to bit 127, the product's upper half is a working one. */
  private static void multiplyFinite(
      long aHigh, long aLow, long bHigh, long bLow, LongDoubles format, MemorySegment to, long at) {
    int aShift = leadingZeros(significand(aHigh), aLow);
    int bShift = leadingZeros(significand(bHigh), bLow);
    long x1 = leftHigh(significand(aHigh), aLow, aShift);
    long x0 = leftLow(aLow, aShift);
    long y1 = leftHigh(significand(bHigh), bLow, bShift);
    long y0 = leftLow(bLow, bShift);

    // Neither sum can overflow: a product of two words leaves room for two more.
    long inner0 = x0 * y1 + Math.unsignedMultiplyHigh(x0, y0);
    long inner1 = Math.unsignedMultiplyHigh(x0, y1) + below(inner0, x0 * y1);
    long outer0 = x1 * y0 + inner0;
    long outer1 = Math.unsignedMultiplyHigh(x1, y0) + below(outer0, inner0);
    long partial = x1 * y1 + inner1;
    long low = partial + outer1;
    long high = Math.unsignedMultiplyHigh(x1, y1) + below(partial, inner1) + below(low, outer1);

    int exponent =
        exponent(aHigh) + exponent(bHigh) - BIAS + 2 * (GUARD_BITS + 1) - aShift - bShift;
    normalise(
        (aHigh ^ bHigh) & SIGN, exponent, high, low | sticky(outer0 | x0 * y0), format, to, at);
  }

  /** Brings the leading one to bit 126, or as near as the least exponent allows. */
  private static void normalise(
      long sign, int exponent, long high, long low, LongDoubles format, MemorySegment to, long at) {
    int shift = Math.min(leadingZeros(high, low) - 1, exponent - 1);
    long shiftedHigh = shift >= 0 ? leftHigh(high, low, shift) : rightHigh(high, -shift);
    long shiftedLow = shift >= 0 ? leftLow(low, shift) : rightLow(high, low, -shift);
    round(sign, exponent - shift, shiftedHigh, shiftedLow, format, to, at);
  }

  private static void round(
      long sign, int exponent, long high, long low, LongDoubles format, MemorySegment to, long at) {
    if (exponent >= INFINITE_EXPONENT) {
      format.store(to, at, sign | INFINITY, 0);
      return;
    }
    int dropped = GUARD_BITS + format.missingBits;
    long sum = low + ((1L << (dropped - 1)) - 1) + (low >>> dropped & 1);
    long roundedHigh = high + below(sum, low);
    long roundedLow = sum & -1L << dropped;
    // The leading one adds to the exponent. So a carry makes the next binade, or infinity.
    long magnitude = (exponent - 1) * LEADING_ONE + (roundedHigh >>> GUARD_BITS);
    format.store(
        to,
        at,
        sign | magnitude,
        roundedHigh << (Long.SIZE - GUARD_BITS) | roundedLow >>> GUARD_BITS);
  }

  private static boolean isFinite(long high) {
    return (high & INFINITY) != INFINITY;
  }

  /** Biased. A subnormal has that of the least normal number. */
  private static int exponent(long high) {
    return Math.max(1, (int) ((high & INFINITY) >>> 48));
  }

  private static long significand(long high) {
    return (high & (LEADING_ONE - 1)) | ((high & INFINITY) == 0 ? 0 : LEADING_ONE);
  }

  private static int compareMagnitudes(long aHigh, long aLow, long bHigh, long bLow) {
    int order = Long.compare(aHigh & ~SIGN, bHigh & ~SIGN);
    return order != 0 ? order : Long.compareUnsigned(aLow, bLow);
  }

  /** A carry or a borrow. */
  private static long below(long a, long b) {
    return Long.compareUnsigned(a, b) < 0 ? 1 : 0;
  }

  private static long sticky(long lost) {
    return lost == 0 ? 0 : 1;
  }

  private static int leadingZeros(long high, long low) {
    return high != 0 ? Long.numberOfLeadingZeros(high) : Long.SIZE + Long.numberOfLeadingZeros(low);
  }

  private static long leftHigh(long high, long low, int shift) {
    return shift < Long.SIZE
        ? high << shift | low >>> 1 >>> (63 - shift)
        : low << (shift - Long.SIZE);
  }

  private static long leftLow(long low, int shift) {
    return shift < Long.SIZE ? low << shift : 0;
  }

  private static long rightHigh(long high, int shift) {
    return shift < Long.SIZE ? high >>> shift : 0;
  }

  private static long rightLow(long high, long low, int shift) {
    if (shift < Long.SIZE) {
      return high << 1 << (63 - shift) | low >>> shift | sticky(low << 1 << (63 - shift));
    }
    return shift < 2 * Long.SIZE
        ? high >>> (shift - Long.SIZE) | sticky(high << 1 << (127 - shift) | low)
        : sticky(high | low);
  }
}

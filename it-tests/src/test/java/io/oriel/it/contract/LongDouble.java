package io.oriel.it.contract;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The platform's long double, for values that are a zero or a normal double. Padding is zero. */
final class LongDouble {
  private static final boolean X87 = System.getProperty("os.arch").equals("amd64");
  private static final int BIAS = 0x3fff;

  private LongDouble() {}

  static void set(MemorySegment one, double value) {
    long bits = Double.doubleToRawLongBits(value);
    long top = (bits < 0 ? 0x8000 : 0) | (value == 0 ? 0 : Math.getExponent(value) + BIAS);
    long fraction = bits << 12;
    long leading = value == 0 ? 0 : Long.MIN_VALUE;
    one.set(JAVA_LONG_UNALIGNED, 0, X87 ? leading | fraction >>> 1 : fraction << 48);
    one.set(JAVA_LONG_UNALIGNED, 8, X87 ? top : top << 48 | fraction >>> 16);
  }

  static double get(MemorySegment one) {
    long low = one.get(JAVA_LONG_UNALIGNED, 0);
    long high = one.get(JAVA_LONG_UNALIGNED, 8);
    short top = (short) (X87 ? high : high >>> 48);
    long fraction = X87 ? low << 1 : high << 16 | low >>> 48;
    int exponent = top & 0x7fff;
    double magnitude =
        exponent == 0 ? 0 : Math.scalb(1 + (fraction >>> 12) * 0x1p-52, exponent - BIAS);
    return top < 0 ? -magnitude : magnitude;
  }
}

package io.oriel.engine.memory;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import io.oriel.Op;
import java.math.BigInteger;

/**
 * A long double's arithmetic, done exactly on integers and then rounded. Values are their
 * encodings.
 *
 * @param precision the bits of the significand
 * @param stored how many of them are in the encoding
 */
record ExactModel(int precision, int stored) {
  static final int TOP_EXPONENT = 0x7fff;
  static final int BIAS = 0x3fff;

  static ExactModel of(LongDoubles format) {
    return format == LongDoubles.X87 ? new ExactModel(64, 64) : new ExactModel(113, 112);
  }

  /** The fraction is without the leading bit. */
  BigInteger encode(boolean negative, int exponent, BigInteger fraction) {
    BigInteger significand =
        exponent > 0 && stored == precision ? fraction.setBit(precision - 1) : fraction;
    return BigInteger.valueOf(exponent + (negative ? 0x8000L : 0))
        .shiftLeft(stored)
        .or(significand);
  }

  boolean isNan(BigInteger x) {
    return exponent(x) == TOP_EXPONENT && fraction(x).signum() != 0;
  }

  BigInteger apply(Op op, BigInteger a, BigInteger b) {
    if (isNan(a) || isNan(b)) {
      return nan();
    }
    int order = compare(a, b) != 0 ? compare(a, b) : Boolean.compare(isNegative(b), isNegative(a));
    return switch (op) {
      case SUM -> sum(a, b);
      case PROD -> product(a, b);
      case MIN -> order < 0 ? a : b;
      default -> order < 0 ? b : a;
    };
  }

  int compare(BigInteger a, BigInteger b) {
    if (isNan(a) || isNan(b)) {
      return Boolean.compare(isNan(a), isNan(b));
    }
    int scale = Math.min(scale(a), scale(b));
    return signed(a, scale).compareTo(signed(b, scale));
  }

  private BigInteger sum(BigInteger a, BigInteger b) {
    if (isInfinite(a)) {
      return isInfinite(b) && !a.equals(b) ? nan() : a;
    }
    if (isInfinite(b)) {
      return b;
    }
    int scale = Math.min(scale(a), scale(b));
    BigInteger sum = signed(a, scale).add(signed(b, scale));
    boolean negative = sum.signum() == 0 ? isNegative(a) && isNegative(b) : sum.signum() < 0;
    return round(negative, sum.abs(), scale);
  }

  private BigInteger product(BigInteger a, BigInteger b) {
    boolean negative = isNegative(a) != isNegative(b);
    BigInteger product = significand(a).multiply(significand(b));
    if (isInfinite(a) || isInfinite(b)) {
      return product.signum() == 0 ? nan() : encode(negative, TOP_EXPONENT, ZERO);
    }
    return round(negative, product, scale(a) + scale(b));
  }

  /** The nearest value to magnitude * 2^scale. */
  private BigInteger round(boolean negative, BigInteger magnitude, int scale) {
    int unit = Math.max(scale(ZERO), scale + magnitude.bitLength() - precision);
    int dropped = unit - scale;
    BigInteger units = magnitude.shiftRight(dropped);
    if (dropped > 0) {
      int rest = magnitude.subtract(units.shiftLeft(dropped)).compareTo(ONE.shiftLeft(dropped - 1));
      units = rest > 0 || (rest == 0 && units.testBit(0)) ? units.add(ONE) : units;
    }
    if (units.bitLength() > precision) {
      units = units.shiftRight(1);
      unit++;
    }
    int exponent = units.bitLength() < precision ? 0 : unit - scale(ZERO) + 1;
    return exponent >= TOP_EXPONENT
        ? encode(negative, TOP_EXPONENT, ZERO)
        : encode(negative, exponent, fraction(units));
  }

  private BigInteger nan() {
    return encode(false, TOP_EXPONENT, ONE);
  }

  private boolean isInfinite(BigInteger x) {
    return exponent(x) == TOP_EXPONENT && !isNan(x);
  }

  private boolean isNegative(BigInteger x) {
    return x.testBit(stored + 15);
  }

  private int exponent(BigInteger x) {
    return x.shiftRight(stored).intValue() & TOP_EXPONENT;
  }

  private BigInteger fraction(BigInteger x) {
    return x.and(ONE.shiftLeft(precision - 1).subtract(ONE));
  }

  private BigInteger significand(BigInteger x) {
    return exponent(x) == 0 ? fraction(x) : fraction(x).setBit(precision - 1);
  }

  /** The power of two by which the significand counts. */
  private int scale(BigInteger x) {
    return Math.max(1, exponent(x)) - BIAS - (precision - 1);
  }

  private BigInteger signed(BigInteger x, int scale) {
    BigInteger magnitude = significand(x).shiftLeft(scale(x) - scale);
    return isNegative(x) ? magnitude.negate() : magnitude;
  }
}

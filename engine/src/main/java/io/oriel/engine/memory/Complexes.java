package io.oriel.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import io.oriel.Element;
import java.lang.foreign.MemorySegment;

/** Complex products: (a, b) times (c, d) is (ac - bd, ad + bc), and each step is rounded. */
final class Complexes {
  private Complexes() {}

  static Element part(Element complex) {
    return switch (complex) {
      case FLOAT_COMPLEX -> Element.FLOAT;
      case DOUBLE_COMPLEX -> Element.DOUBLE;
      case LONG_DOUBLE_COMPLEX -> Element.LONG_DOUBLE;
      default -> throw new IllegalArgumentException(complex + " is not complex");
    };
  }

  /** Multiplies one element of the target by one of the source. */
  static void multiply(
      Element complex, MemorySegment target, long at, MemorySegment source, long from) {
    switch (part(complex)) {
      case FLOAT -> multiplyFloats(target, at, source, from);
      case DOUBLE -> multiplyDoubles(target, at, source, from);
      default -> multiplyLongDoubles(target, at, source, from);
    }
  }

  private static void multiplyFloats(
      MemorySegment target, long at, MemorySegment source, long from) {
    float a = target.get(JAVA_FLOAT_UNALIGNED, at);
    float b = target.get(JAVA_FLOAT_UNALIGNED, at + Float.BYTES);
    float c = source.get(JAVA_FLOAT_UNALIGNED, from);
    float d = source.get(JAVA_FLOAT_UNALIGNED, from + Float.BYTES);
    target.set(JAVA_FLOAT_UNALIGNED, at, a * c - b * d);
    target.set(JAVA_FLOAT_UNALIGNED, at + Float.BYTES, a * d + b * c);
  }

  private static void multiplyDoubles(
      MemorySegment target, long at, MemorySegment source, long from) {
    double a = target.get(JAVA_DOUBLE_UNALIGNED, at);
    double b = target.get(JAVA_DOUBLE_UNALIGNED, at + Double.BYTES);
    double c = source.get(JAVA_DOUBLE_UNALIGNED, from);
    double d = source.get(JAVA_DOUBLE_UNALIGNED, from + Double.BYTES);
    target.set(JAVA_DOUBLE_UNALIGNED, at, a * c - b * d);
    target.set(JAVA_DOUBLE_UNALIGNED, at + Double.BYTES, a * d + b * c);
  }

  /** A result is two longs, so the partial products pass through the target's own element. */
  private static void multiplyLongDoubles(
      MemorySegment target, long at, MemorySegment source, long from) {
    LongDoubles format = LongDoubles.NATIVE;
    long aHigh = format.high(target, at);
    long aLow = format.low(target, at);
    long bHigh = format.high(target, at + LongDoubles.BYTES);
    long bLow = format.low(target, at + LongDoubles.BYTES);
    long cHigh = format.high(source, from);
    long cLow = format.low(source, from);
    long dHigh = format.high(source, from + LongDoubles.BYTES);
    long dLow = format.low(source, from + LongDoubles.BYTES);
    Quads.multiply(aHigh, aLow, cHigh, cLow, format, target, at);
    addProduct(bHigh ^ Quads.SIGN, bLow, dHigh, dLow, target, at);
    Quads.multiply(aHigh, aLow, dHigh, dLow, format, target, at + LongDoubles.BYTES);
    addProduct(bHigh, bLow, cHigh, cLow, target, at + LongDoubles.BYTES);
  }

  private static void addProduct(
      long aHigh, long aLow, long bHigh, long bLow, MemorySegment target, long at) {
    LongDoubles format = LongDoubles.NATIVE;
    long high = format.high(target, at);
    long low = format.low(target, at);
    Quads.multiply(aHigh, aLow, bHigh, bLow, format, target, at);
    Quads.add(high, low, format.high(target, at), format.low(target, at), format, target, at);
  }
}

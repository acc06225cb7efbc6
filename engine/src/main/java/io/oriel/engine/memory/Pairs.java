package io.oriel.engine.memory;

import io.oriel.Element;
import io.oriel.Op;
import java.lang.foreign.MemorySegment;

/** MINLOC and MAXLOC on one pair, whose index starts at its middle. Padding is not written. */
final class Pairs {
  private Pairs() {}

  static void locate(
      Op op, Element pair, MemorySegment target, long at, MemorySegment source, long from) {
    Element value = value(pair);
    Element index =
        pair == Element.FLOAT_FLOAT || pair == Element.DOUBLE_DOUBLE ? value : Element.INT;
    int middle = pair.bytes() / 2;
    int order = compare(value, source, from, target, at);
    boolean wins =
        order == 0
            ? compare(index, source, from + middle, target, at + middle) < 0
            : (order < 0) == (op == Op.MINLOC);
    if (wins) {
      copy(value, source, from, target, at);
      copy(index, source, from + middle, target, at + middle);
    }
  }

  private static Element value(Element pair) {
    return switch (pair) {
      case SHORT_INT -> Element.SHORT;
      case INT_INT -> Element.INT;
      case LONG_INT -> Element.LONG;
      case FLOAT_INT, FLOAT_FLOAT -> Element.FLOAT;
      case DOUBLE_INT, DOUBLE_DOUBLE -> Element.DOUBLE;
      case LONG_DOUBLE_INT -> Element.LONG_DOUBLE;
      default -> throw new IllegalArgumentException(pair + " is not a pair");
    };
  }

  /** Adding zero makes -0.0 equal to 0.0, as it is to MPI. NaN is the greatest value. */
  private static int compare(
      Element part, MemorySegment left, long leftAt, MemorySegment right, long rightAt) {
    if (part == Element.LONG_DOUBLE) {
      return LongDoubles.NATIVE.compare(left, leftAt, right, rightAt);
    }
    long a = Scalars.load(part, left, leftAt);
    long b = Scalars.load(part, right, rightAt);
    return switch (part) {
      case FLOAT ->
          Float.compare(Float.intBitsToFloat((int) a) + 0f, Float.intBitsToFloat((int) b) + 0f);
      case DOUBLE ->
          Double.compare(Double.longBitsToDouble(a) + 0d, Double.longBitsToDouble(b) + 0d);
      default -> Long.compare(a, b);
    };
  }

  private static void copy(
      Element part, MemorySegment source, long from, MemorySegment target, long at) {
    if (part == Element.LONG_DOUBLE) {
      LongDoubles format = LongDoubles.NATIVE;
      format.store(target, at, format.high(source, from), format.low(source, from));
    } else {
      Scalars.store(part, target, at, Scalars.load(part, source, from));
    }
  }
}

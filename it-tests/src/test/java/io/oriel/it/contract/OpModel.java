package io.oriel.it.contract;

import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.Op;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/** MPI's predefined operations, one element at a time, sharing no code with the engine. */
public final class OpModel {
  private static final long[] INTEGERS = {0, 0, 1, -1, 2, 127, 128, 32_768, 1L << 31, 1L << 63};
  private static final double[] REALS = {0.0, -0.0, 1, -1.5, 0.1, 3e38, 1e-40, Double.NaN};

  private OpModel() {}

  public static Datatype type(Element element) {
    try {
      return (Datatype) Datatype.class.getField(element.name()).get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(element + " has no predefined datatype", e);
    }
  }

  /** The table of MPI-4.1 section 6.9.2, with Java's byte and char as integers. */
  public static boolean defines(Element element, Op op) {
    String ops =
        switch (element) {
          case BOOLEAN -> "LAND LOR LXOR";
          case FLOAT, DOUBLE, LONG_DOUBLE -> "SUM PROD MIN MAX";
          case FLOAT_COMPLEX, DOUBLE_COMPLEX, LONG_DOUBLE_COMPLEX -> "SUM PROD";
          case LONG_DOUBLE_INT, FLOAT_FLOAT, DOUBLE_DOUBLE -> "MINLOC MAXLOC";
          case SHORT_INT, INT_INT, FLOAT_INT, LONG_INT, DOUBLE_INT -> "MINLOC MAXLOC";
          default -> "SUM PROD MIN MAX LAND LOR LXOR BAND BOR BXOR";
        };
    return (" REPLACE NO_OP " + ops + " ").contains(" " + op + " ");
  }

  /** Elements that favour edge cases and ties. Padding is zero. */
  public static MemorySegment samples(Element element, int count, SplittableRandom random) {
    MemorySegment all = zeros((long) count * element.bytes());
    for (long at = 0; at < all.byteSize(); at += element.bytes()) {
      MemorySegment one = all.asSlice(at, element.bytes());
      boolean edge = random.nextBoolean();
      switch (element) {
        case BOOLEAN -> setInteger(one, random.nextInt(2));
        case FLOAT, DOUBLE ->
            setReal(one, edge ? REALS[random.nextInt(REALS.length)] : random.nextDouble(-9, 9));
        case SHORT_INT, INT_INT, LONG_INT -> setInteger(value(element, one), random.nextInt(-2, 3));
        case LONG_DOUBLE -> setReal(one, shortReal(random));
        case FLOAT_COMPLEX, DOUBLE_COMPLEX, LONG_DOUBLE_COMPLEX -> {
          boolean exact = element == Element.LONG_DOUBLE_COMPLEX;
          setReal(half(one, 0), exact ? shortReal(random) : random.nextDouble(-9, 9));
          setReal(half(one, 1), exact ? shortReal(random) : random.nextDouble(-9, 9));
        }
        case FLOAT_INT, DOUBLE_INT, LONG_DOUBLE_INT, FLOAT_FLOAT, DOUBLE_DOUBLE ->
            setReal(value(element, one), random.nextInt(-2, 3) / 2.0);
        default ->
            setInteger(one, edge ? INTEGERS[random.nextInt(INTEGERS.length)] : random.nextLong());
      }
      if (hasRealIndex(element)) {
        setReal(half(one, 1), random.nextInt(-30, 100) / 2.0);
      } else if (element.isPair()) {
        setInteger(index(one), random.nextInt(-3, 100));
      }
    }
    return all;
  }

  /** Combines packed operands into as many packed elements. */
  public static void apply(Element element, Op op, MemorySegment target, MemorySegment operands) {
    for (long at = 0; at < target.byteSize(); at += element.bytes()) {
      MemorySegment a = target.asSlice(at, element.bytes());
      MemorySegment b = operands.asSlice(at, element.bytes());
      switch (op) {
        case NO_OP -> {}
        case REPLACE -> a.copyFrom(b);
        case MINLOC, MAXLOC -> locate(element, op, a, b);
        default -> {
          if (element.name().endsWith("COMPLEX")) {
            combineComplex(op, a, b);
          } else if (element == Element.FLOAT
              || element == Element.DOUBLE
              || element == Element.LONG_DOUBLE) {
            // A double holds a float sum or product exactly enough to round it only once.
            setReal(a, combine(op, real(a), real(b)));
          } else {
            boolean unsigned = element == Element.CHAR || element.name().startsWith("UNSIGNED");
            setInteger(a, combine(op, integer(a), integer(b), unsigned));
          }
        }
      }
    }
  }

  private static void locate(Element element, Op op, MemorySegment a, MemorySegment b) {
    MemorySegment x = value(element, a);
    MemorySegment y = value(element, b);
    boolean isReal = element.name().contains("FLOAT") || element.name().contains("DOUBLE");
    int order = isReal ? Double.compare(real(y), real(x)) : Long.compare(integer(y), integer(x));
    boolean better = op == Op.MINLOC ? order < 0 : order > 0;
    boolean earlier =
        hasRealIndex(element)
            ? real(half(b, 1)) < real(half(a, 1))
            : integer(index(b)) < integer(index(a));
    if (better || (order == 0 && earlier)) {
      a.copyFrom(b);
    }
  }

  private static void combineComplex(Op op, MemorySegment x, MemorySegment y) {
    double a = real(half(x, 0));
    double b = real(half(x, 1));
    double c = real(half(y, 0));
    double d = real(half(y, 1));
    DoubleUnaryOperator round = value -> x.byteSize() == 2 * Float.BYTES ? (float) value : value;
    setReal(
        half(x, 0), op == Op.SUM ? a + c : round.applyAsDouble(a * c) - round.applyAsDouble(b * d));
    setReal(
        half(x, 1), op == Op.SUM ? b + d : round.applyAsDouble(a * d) + round.applyAsDouble(b * c));
  }

  /** Sums and products of these are exact in a double, so it can stand for a long double. */
  private static double shortReal(SplittableRandom random) {
    return random.nextInt(8) == 0
        ? REALS[random.nextInt(2)]
        : random.nextInt(-1 << 20, 1 << 20) / 64.0;
  }

  private static boolean hasRealIndex(Element element) {
    return element == Element.FLOAT_FLOAT || element == Element.DOUBLE_DOUBLE;
  }

  private static MemorySegment half(MemorySegment both, int which) {
    return both.asSlice(which * both.byteSize() / 2, both.byteSize() / 2);
  }

  private static double combine(Op op, double a, double b) {
    return switch (op) {
      case SUM -> a + b;
      case PROD -> a * b;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      default -> throw new IllegalArgumentException(op + " on floating point");
    };
  }

  /** Sign extension keeps the unsigned order of narrower values. */
  private static long combine(Op op, long a, long b, boolean unsigned) {
    boolean less = unsigned ? Long.compareUnsigned(a, b) < 0 : a < b;
    return switch (op) {
      case SUM -> a + b;
      case PROD -> a * b;
      case MIN -> less ? a : b;
      case MAX -> less ? b : a;
      case LAND -> a != 0 && b != 0 ? 1 : 0;
      case LOR -> a != 0 || b != 0 ? 1 : 0;
      case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
      case BAND -> a & b;
      case BOR -> a | b;
      case BXOR -> a ^ b;
      default -> throw new IllegalArgumentException(op + " on integers");
    };
  }

  private static MemorySegment value(Element element, MemorySegment pair) {
    return pair.asSlice(0, element == Element.SHORT_INT ? Short.BYTES : pair.byteSize() / 2);
  }

  private static MemorySegment index(MemorySegment pair) {
    return pair.asSlice(pair.byteSize() / 2, Integer.BYTES);
  }

  private static long integer(MemorySegment one) {
    return switch ((int) one.byteSize()) {
      case 1 -> one.get(JAVA_BYTE, 0);
      case 2 -> one.get(JAVA_SHORT_UNALIGNED, 0);
      case 4 -> one.get(JAVA_INT_UNALIGNED, 0);
      default -> one.get(JAVA_LONG_UNALIGNED, 0);
    };
  }

  private static void setInteger(MemorySegment one, long value) {
    switch ((int) one.byteSize()) {
      case 1 -> one.set(JAVA_BYTE, 0, (byte) value);
      case 2 -> one.set(JAVA_SHORT_UNALIGNED, 0, (short) value);
      case 4 -> one.set(JAVA_INT_UNALIGNED, 0, (int) value);
      default -> one.set(JAVA_LONG_UNALIGNED, 0, value);
    }
  }

  static double real(MemorySegment one) {
    if (one.byteSize() > Double.BYTES) {
      return LongDouble.get(one);
    }
    return one.byteSize() == Float.BYTES
        ? one.get(JAVA_FLOAT_UNALIGNED, 0)
        : one.get(JAVA_DOUBLE_UNALIGNED, 0);
  }

  static void setReal(MemorySegment one, double value) {
    if (one.byteSize() > Double.BYTES) {
      LongDouble.set(one, value);
    } else if (one.byteSize() == Float.BYTES) {
      one.set(JAVA_FLOAT_UNALIGNED, 0, (float) value);
    } else {
      one.set(JAVA_DOUBLE_UNALIGNED, 0, value);
    }
  }
}

package io.oriel.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.oriel.Element;
import io.oriel.Op;
import java.lang.foreign.MemorySegment;

/** Arithmetic on one element of at most 8 bytes, held as its bits, sign-extended to a long. */
public final class Scalars {
  private Scalars() {}

  /** Whether this class handles the element: a Java primitive, or an unsigned twin of one. */
  public static boolean holds(Element element) {
    return element.compareTo(Element.DOUBLE) <= 0;
  }

  /** Whether the element is one that CPUs and NICs can update atomically. */
  public static boolean isAtomicWord(Element element, long address) {
    return (element == Element.LONG || element == Element.UNSIGNED_LONG) && (address & 7) == 0;
  }

  public static long load(Element element, MemorySegment memory, long offset) {
    return switch (element.bytes()) {
      case 8 -> memory.get(JAVA_LONG_UNALIGNED, offset);
      case 4 -> memory.get(JAVA_INT_UNALIGNED, offset);
      case 2 -> memory.get(JAVA_SHORT_UNALIGNED, offset);
      default -> memory.get(JAVA_BYTE, offset);
    };
  }

  public static void store(Element element, MemorySegment memory, long offset, long bits) {
    switch (element.bytes()) {
      case 8 -> memory.set(JAVA_LONG_UNALIGNED, offset, bits);
      case 4 -> memory.set(JAVA_INT_UNALIGNED, offset, (int) bits);
      case 2 -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
      default -> memory.set(JAVA_BYTE, offset, (byte) bits);
    }
  }

  /** Not atomic. Returns the old bits. */
  public static long fetchAndOp(
      Op op, Element element, MemorySegment memory, long offset, long operand) {
    long old = load(element, memory, offset);
    if (op != Op.NO_OP) {
      store(element, memory, offset, combine(op, element, old, operand));
    }
    return old;
  }

  /** Not atomic. Returns the old bits. */
  public static long compareAndSwap(
      Element element, MemorySegment memory, long offset, long expected, long replacement) {
    long old = load(element, memory, offset);
    if (old == expected) {
      store(element, memory, offset, replacement);
    }
    return old;
  }

  /** The element must support the operation. */
  public static long combine(Op op, Element element, long old, long operand) {
    if (op == Op.REPLACE || op == Op.NO_OP) {
      return op == Op.REPLACE ? operand : old;
    }
    if (element == Element.DOUBLE) {
      return Double.doubleToRawLongBits(
          combine(op, Double.longBitsToDouble(old), Double.longBitsToDouble(operand)));
    }
    if (element == Element.FLOAT) {
      // A sum or product of floats, rounded through a double, equals the one done in floats.
      return Float.floatToRawIntBits(
          (float)
              combine(op, Float.intBitsToFloat((int) old), Float.intBitsToFloat((int) operand)));
    }
    return switch (op) {
      case SUM -> old + operand;
      case PROD -> old * operand;
      case MIN -> isLess(element, operand, old) ? operand : old;
      case MAX -> isLess(element, old, operand) ? operand : old;
      case LAND -> old != 0 && operand != 0 ? 1 : 0;
      case LOR -> old != 0 || operand != 0 ? 1 : 0;
      case LXOR -> (old != 0) != (operand != 0) ? 1 : 0;
      case BAND -> old & operand;
      case BOR -> old | operand;
      case BXOR -> old ^ operand;
      default -> throw new IllegalArgumentException(op + " on " + element);
    };
  }

  private static double combine(Op op, double old, double operand) {
    return switch (op) {
      case SUM -> old + operand;
      case PROD -> old * operand;
      case MIN -> Math.min(old, operand);
      case MAX -> Math.max(old, operand);
      default -> throw new IllegalArgumentException(op + " on floating point");
    };
  }

  /** Sign extension keeps the unsigned order of narrower values. */
  private static boolean isLess(Element element, long a, long b) {
    return switch (element) {
      case BYTE, SHORT, INT, LONG -> a < b;
      default -> Long.compareUnsigned(a, b) < 0;
    };
  }
}

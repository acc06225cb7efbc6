package io.oriel.engine.window;

import io.oriel.Element;
import io.oriel.Op;
import io.oriel.RemoteAccess;

/** The scalar atomics on each primitive type, as calls on sign-extended bits. */
abstract class ScalarAccess implements RemoteAccess {
  abstract long fetch(int target, long offset, Op op, Element element, long operand);

  abstract long swap(int target, long offset, Element element, long expected, long replacement);

  @Override
  public final long fetchAndOp(int target, long offset, Op op, long operand) {
    return fetch(target, offset, op, Element.LONG, operand);
  }

  @Override
  public final int fetchAndOp(int target, long offset, Op op, int operand) {
    return (int) fetch(target, offset, op, Element.INT, operand);
  }

  @Override
  public final short fetchAndOp(int target, long offset, Op op, short operand) {
    return (short) fetch(target, offset, op, Element.SHORT, operand);
  }

  @Override
  public final char fetchAndOp(int target, long offset, Op op, char operand) {
    return (char) fetch(target, offset, op, Element.CHAR, (short) operand);
  }

  @Override
  public final byte fetchAndOp(int target, long offset, Op op, byte operand) {
    return (byte) fetch(target, offset, op, Element.BYTE, operand);
  }

  @Override
  public final boolean fetchAndOp(int target, long offset, Op op, boolean operand) {
    return fetch(target, offset, op, Element.BOOLEAN, bits(operand)) != 0;
  }

  @Override
  public final double fetchAndOp(int target, long offset, Op op, double operand) {
    return Double.longBitsToDouble(fetch(target, offset, op, Element.DOUBLE, bits(operand)));
  }

  @Override
  public final float fetchAndOp(int target, long offset, Op op, float operand) {
    return Float.intBitsToFloat((int) fetch(target, offset, op, Element.FLOAT, bits(operand)));
  }

  @Override
  public final long compareAndSwap(int target, long offset, long expected, long replacement) {
    return swap(target, offset, Element.LONG, expected, replacement);
  }

  @Override
  public final int compareAndSwap(int target, long offset, int expected, int replacement) {
    return (int) swap(target, offset, Element.INT, expected, replacement);
  }

  @Override
  public final short compareAndSwap(int target, long offset, short expected, short replacement) {
    return (short) swap(target, offset, Element.SHORT, expected, replacement);
  }

  @Override
  public final char compareAndSwap(int target, long offset, char expected, char replacement) {
    return (char) swap(target, offset, Element.CHAR, (short) expected, (short) replacement);
  }

  @Override
  public final byte compareAndSwap(int target, long offset, byte expected, byte replacement) {
    return (byte) swap(target, offset, Element.BYTE, expected, replacement);
  }

  @Override
  public final boolean compareAndSwap(
      int target, long offset, boolean expected, boolean replacement) {
    return swap(target, offset, Element.BOOLEAN, bits(expected), bits(replacement)) != 0;
  }

  @Override
  public final double compareAndSwap(int target, long offset, double expected, double replacement) {
    return Double.longBitsToDouble(
        swap(target, offset, Element.DOUBLE, bits(expected), bits(replacement)));
  }

  @Override
  public final float compareAndSwap(int target, long offset, float expected, float replacement) {
    return Float.intBitsToFloat(
        (int) swap(target, offset, Element.FLOAT, bits(expected), bits(replacement)));
  }

  private static long bits(boolean value) {
    return value ? 1 : 0;
  }

  private static long bits(double value) {
    return Double.doubleToRawLongBits(value);
  }

  private static long bits(float value) {
    return Float.floatToRawIntBits(value);
  }
}

package io.oriel;

/** The predefined type of which a {@link Datatype} is made. Bytes are in native order. */
public enum Element {
  BOOLEAN(1),
  BYTE(1),
  SHORT(2),
  CHAR(2),
  INT(4),
  LONG(8),
  UNSIGNED_BYTE(1),
  UNSIGNED_SHORT(2),
  UNSIGNED_INT(4),
  UNSIGNED_LONG(8),
  FLOAT(4),
  DOUBLE(8),
  /** C's long double: on x86-64 the x87's 80 bits and 6 bytes of padding, else IEEE binary128. */
  LONG_DOUBLE(16),
  /** Two floats, the real part first. */
  FLOAT_COMPLEX(8, Shape.COMPLEX),
  /** Two doubles, the real part first. */
  DOUBLE_COMPLEX(16, Shape.COMPLEX),
  /** Two long doubles, the real part first. */
  LONG_DOUBLE_COMPLEX(32, Shape.COMPLEX),
  /** A short at 0 and an int index at 4. */
  SHORT_INT(8, Shape.PAIR),
  /** An int at 0 and an int index at 4. */
  INT_INT(8, Shape.PAIR),
  /** A float at 0 and an int index at 4. */
  FLOAT_INT(8, Shape.PAIR),
  /** A long at 0, an int index at 8, and 4 bytes of padding. */
  LONG_INT(16, Shape.PAIR),
  /** A double at 0, an int index at 8, and 4 bytes of padding. */
  DOUBLE_INT(16, Shape.PAIR),
  /** A long double at 0, an int index at 16, and 12 bytes of padding. */
  LONG_DOUBLE_INT(32, Shape.PAIR),
  /** A float at 0 and a float index at 4: Fortran's 2REAL. */
  FLOAT_FLOAT(8, Shape.PAIR),
  /** A double at 0 and a double index at 8: Fortran's 2DOUBLE_PRECISION. */
  DOUBLE_DOUBLE(16, Shape.PAIR);

  private enum Shape {
    SINGLE,
    COMPLEX,
    PAIR
  }

  private final int bytes;
  private final Shape shape;

  Element(int bytes) {
    this(bytes, Shape.SINGLE);
  }

  Element(int bytes, Shape shape) {
    this.bytes = bytes;
    this.shape = shape;
  }

  /** The size, a pair's padding included: a power of two. */
  public int bytes() {
    return bytes;
  }

  /** Whether the operation is defined on this type. */
  public boolean supports(Op op) {
    return switch (op) {
      case REPLACE, NO_OP -> true;
      case MINLOC, MAXLOC -> isPair();
      case SUM, PROD -> this != BOOLEAN && !isPair();
      case MIN, MAX -> this != BOOLEAN && shape == Shape.SINGLE;
      case LAND, LOR, LXOR -> this == BOOLEAN || isInteger();
      case BAND, BOR, BXOR -> isInteger();
    };
  }

  public boolean isPair() {
    return shape == Shape.PAIR;
  }

  /** As a C compiler aligns it in a struct. */
  int alignment() {
    return shape == Shape.SINGLE ? bytes : bytes / 2;
  }

  private boolean isInteger() {
    return this != BOOLEAN && compareTo(FLOAT) < 0;
  }
}

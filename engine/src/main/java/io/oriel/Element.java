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
  /** A short at 0 and an int index at 4. */
  SHORT_INT(8, true),
  /** An int at 0 and an int index at 4. */
  INT_INT(8, true),
  /** A float at 0 and an int index at 4. */
  FLOAT_INT(8, true),
  /** A long at 0, an int index at 8, and 4 bytes of padding. */
  LONG_INT(16, true),
  /** A double at 0, an int index at 8, and 4 bytes of padding. */
  DOUBLE_INT(16, true);

  private final int bytes;
  private final boolean pair;

  Element(int bytes) {
    this(bytes, false);
  }

  Element(int bytes, boolean pair) {
    this.bytes = bytes;
    this.pair = pair;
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
      case SUM, PROD, MIN, MAX -> this != BOOLEAN && !isPair();
      case LAND, LOR, LXOR -> this == BOOLEAN || isInteger();
      case BAND, BOR, BXOR -> isInteger();
    };
  }

  public boolean isPair() {
    return pair;
  }

  private boolean isInteger() {
    return this != BOOLEAN && compareTo(FLOAT) < 0;
  }
}

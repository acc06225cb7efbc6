package io.oriel.bindings;

/** How the caller lays out its arguments. The values are those of jvm.h. */
final class Dialect {
  private static final int LARGE_COUNT_C = 1;
  private static final int FORTRAN = 2;

  private Dialect() {}

  static boolean isFortran(long dialect) {
    return dialect == FORTRAN;
  }

  static int countBytes(long dialect) {
    return dialect == LARGE_COUNT_C ? Long.BYTES : Integer.BYTES;
  }

  static int handleBytes(long dialect) {
    return isFortran(dialect) ? Integer.BYTES : Long.BYTES;
  }

  static int firstIndex(long dialect) {
    return isFortran(dialect) ? 1 : 0;
  }
}

package io.oriel.engine.window;

import io.oriel.Assertion;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sets of assertions as bits, checked against what a call takes. */
final class Assertions {
  static final int NONE = 0;
  static final int NOCHECK = bit(Assertion.NOCHECK);
  static final int NOPRECEDE = bit(Assertion.NOPRECEDE);
  static final int NOSUCCEED = bit(Assertion.NOSUCCEED);
  static final int OF_POST = NOCHECK | bit(Assertion.NOSTORE) | bit(Assertion.NOPUT);
  static final int OF_FENCE = (OF_POST & ~NOCHECK) | NOPRECEDE | NOSUCCEED;

  private Assertions() {}

  static int of(Assertion[] assertions) {
    int bits = NONE;
    for (Assertion assertion : assertions) {
      bits |= bit(assertion);
    }
    return bits;
  }

  static void check(int given, int allowed) {
    if ((given & ~allowed) != 0) {
      throw new OrielException(
          ErrorClass.ASSERT,
          "it was given %s, but takes only %s".formatted(names(given & ~allowed), names(allowed)));
    }
  }

  private static String names(int bits) {
    return Stream.of(Assertion.values())
        .filter(assertion -> (bit(assertion) & bits) != 0)
        .map(Assertion::name)
        .collect(Collectors.joining(", "));
  }

  @SuppressWarnings("EnumOrdinal") // The bits never leave this process.
  private static int bit(Assertion assertion) {
    return 1 << assertion.ordinal();
  }
}

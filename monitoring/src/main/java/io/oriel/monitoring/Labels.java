package io.oriel.monitoring;

import java.util.regex.Pattern;

/** Turns users' text into label values. */
final class Labels {
  /** Stands for whatever lies beyond a cap. */
  static final String OTHER = "(other)";

  static final int MAX_LENGTH = 200;

  private static final Pattern LIKE_OTHER = Pattern.compile("\\\\*" + Pattern.quote(OTHER));
  private static final int REPLACEMENT = 0xFFFD;

  private Labels() {}

  /**
   * Valid Unicode of bounded length, and never {@link #OTHER}. Texts that would be equal once
   * encoded are equal here already, so they share a series instead of repeating one.
   */
  static String of(String text) {
    StringBuilder label = new StringBuilder();
    text.codePoints()
        .limit(MAX_LENGTH)
        .map(c -> c == 0 || Character.getType(c) == Character.SURROGATE ? REPLACEMENT : c)
        .forEach(label::appendCodePoint);
    return LIKE_OTHER.matcher(label).matches() ? "\\" + label : label.toString();
  }
}

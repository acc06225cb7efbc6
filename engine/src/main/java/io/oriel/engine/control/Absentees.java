package io.oriel.engine.control;

import java.util.List;
import java.util.stream.Collectors;

/** The words for ranks that never joined. */
final class Absentees {
  private static final int MOST_NAMED = 32;

  private Absentees() {}

  static String describe(List<Integer> absent) {
    int unnamed = absent.size() - MOST_NAMED;
    return "%s %s%s did not join in time"
        .formatted(
            absent.size() == 1 ? "rank" : "ranks",
            absent.stream()
                .limit(MOST_NAMED)
                .map(String::valueOf)
                .collect(Collectors.joining(", ")),
            unnamed > 0 ? " and " + unnamed + " more" : "");
  }
}

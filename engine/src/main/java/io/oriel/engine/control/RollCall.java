package io.oriel.engine.control;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;

/** Asks a launcher which ranks have not come to its barrier, once a rank has given up on that. */
final class RollCall {
  private static final Duration LOOKUP_TIME = Duration.ofSeconds(3);
  private static final Duration SEARCH_TIME = Duration.ofSeconds(10);
  private static final int LOOKUPS_AT_ONCE = 32;

  static final String NOBODY_NAMED = "not every rank joined in time";

  private RollCall() {}

  /** A launcher that does not know this very rank, before or after the search, cannot tell. */
  static String take(Launcher launcher, Launcher.Place place) {
    List<Integer> own = List.of(place.rank());
    if (!absentAmong(launcher, own).isEmpty()) {
      return NOBODY_NAMED;
    }
    List<Integer> absent = new ArrayList<>();
    long start = System.nanoTime();
    int next = 0;
    while (next < place.size() && System.nanoTime() - start < SEARCH_TIME.toNanos()) {
      int end = Math.min(place.size(), next + LOOKUPS_AT_ONCE);
      absent.addAll(absentAmong(launcher, IntStream.range(next, end).boxed().toList()));
      next = end;
    }
    if (absent.isEmpty() || !absentAmong(launcher, own).isEmpty()) {
      return NOBODY_NAMED;
    }
    return Absentees.describe(absent)
        + (next < place.size() ? " (the search ended before rank " + next + ")" : "");
  }

  private static List<Integer> absentAmong(Launcher launcher, List<Integer> ranks) {
    List<LauncherCall<Boolean>> arrived =
        ranks.stream()
            .map(rank -> new LauncherCall<>(LOOKUP_TIME, () -> launcher.hasArrived(rank)))
            .toList();
    return IntStream.range(0, ranks.size())
        .filter(i -> !saysYes(arrived.get(i)))
        .mapToObj(ranks::get)
        .toList();
  }

  private static boolean saysYes(LauncherCall<Boolean> lookup) {
    try {
      return lookup.result();
    } catch (ExecutionException noAnswer) {
      return false;
    }
  }
}

package io.oriel.it.simulated;

import java.util.SplittableRandom;

/** The random behaviour of one path. Times are those of {@link #now}. */
final class Weather {
  static final long NEVER = Long.MAX_VALUE;

  private static final long START = System.nanoTime();
  private static final long[] USUAL_DELAYS = {1, 1, 20_000, 100_000};
  private static final long LONGEST_DELAY = 2_000_000;

  private final SplittableRandom random;
  private final long usualDelay;

  Weather(SplittableRandom random) {
    this.random = random;
    this.usualDelay = USUAL_DELAYS[random.nextInt(USUAL_DELAYS.length)];
  }

  static long now() {
    return System.nanoTime() - START;
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  int oneOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  long soon() {
    return oneIn(100) ? late() : now() + random.nextLong(usualDelay);
  }

  long late() {
    return now() + random.nextLong(LONGEST_DELAY);
  }

  /** Mostly all of a positive length; otherwise any prefix, or one that splits a header. */
  int prefix(int length) {
    if (!oneIn(5)) {
      return length;
    }
    return 1 + random.nextInt(oneIn(2) ? length : Math.min(length, 24));
  }
}

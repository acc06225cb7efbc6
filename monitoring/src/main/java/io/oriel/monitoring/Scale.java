package io.oriel.monitoring;

import java.util.Arrays;
import java.util.stream.LongStream;

/** The buckets of a histogram. The last bucket has no upper bound. */
enum Scale {
  /** 8 bytes to 16 MiB, in powers of 8. */
  SIZE(1, LongStream.iterate(8, bytes -> bytes * 8).limit(8)),
  /** 1 microsecond to 30 seconds, in steps of 1, 3, 10. */
  TIME(
      1e9,
      LongStream.iterate(1000, nanos -> nanos * 10)
          .limit(8)
          .flatMap(nanos -> LongStream.of(nanos, 3 * nanos)));

  static final int SIZE_BUCKETS = 9;

  private final double perBaseUnit;

  @SuppressWarnings("ImmutableEnumChecker") // Never written, and never handed out.
  private final long[] bounds;

  Scale(double perBaseUnit, LongStream bounds) {
    this.perBaseUnit = perBaseUnit;
    this.bounds = bounds.toArray();
  }

  /** As {@code SIZE.bucket}, without a search. */
  static int sizeBucket(long bytes) {
    if (bytes <= Long.BYTES) {
      return 0;
    }
    int log2 = 63 - Long.numberOfLeadingZeros(bytes - 1);
    // Multiplying by 43/128 divides by 3 exactly for all that is below 64.
    return Math.min((log2 * 43) >> 7, SIZE_BUCKETS - 1);
  }

  int buckets() {
    return bounds.length + 1;
  }

  /** The amount is in bytes or nanoseconds. */
  int bucket(long amount) {
    int found = Arrays.binarySearch(bounds, amount);
    return found >= 0 ? found : -found - 1;
  }

  /** In bytes or seconds; inclusive. */
  double upperBound(int bucket) {
    return bucket < bounds.length ? inBaseUnit(bounds[bucket]) : Double.POSITIVE_INFINITY;
  }

  double inBaseUnit(long amount) {
    return (double) amount / perBaseUnit;
  }
}

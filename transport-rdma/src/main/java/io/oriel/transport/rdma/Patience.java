package io.oriel.transport.rdma;

import java.time.Duration;

/** How long a peer's device may leave a packet, or a call to connect, unanswered. */
record Patience(Duration limit) {
  /** A count of 7 would mean for ever on Soft-RoCE. */
  static final int RETRIES = 6;

  private static final long TICK_NANOS = 4096;

  /** About 4 s, which is what one lost packet can cost. */
  private static final int MOST_EXPONENT = 20;

  /** Each try lasts 2^exponent ticks; this is the most for which all tries fit in the limit. */
  int ackExponent() {
    long ticks = limit.toNanos() / (RETRIES + 1) / TICK_NANOS;
    return Math.min(MOST_EXPONENT, Long.numberOfTrailingZeros(Long.highestOneBit(ticks)));
  }
}

package io.oriel.engine.control;

import io.oriel.spi.Setting;
import java.math.BigDecimal;
import java.time.Duration;

/**
 * How long one peer has been silent, in this rank's own heartbeats. A rank that is paused does not
 * beat, so it never takes its own pause for the silence of others. On the loop's thread.
 */
final class Pulse {
  private static final int BEATS_PER_TIMEOUT = 20;

  /** One beat is left for the news to spread, and for timers that run late. */
  private static final int MOST_MISSED = BEATS_PER_TIMEOUT - 1;

  private int missed;

  static void start(Loop loop, Duration timeout, Runnable beat) {
    loop.schedule(
        timeout.dividedBy(BEATS_PER_TIMEOUT),
        () -> {
          beat.run();
          start(loop, timeout, beat);
        });
  }

  static String silenceReason(int listener, Duration timeout) {
    String seconds = BigDecimal.valueOf(timeout.toMillis(), 3).stripTrailingZeros().toPlainString();
    return "rank %d heard nothing from it within %s (%s s): it is stopped, its host is down, or the network between them is cut"
        .formatted(listener, Setting.FAILURE_TIMEOUT.variable(), seconds);
  }

  void heard() {
    missed = 0;
  }

  /** Call on each beat. True once, when the peer has been silent for too long. */
  boolean isOverdue() {
    return ++missed == MOST_MISSED;
  }
}

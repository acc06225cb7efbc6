package io.oriel.transport.tcp;

import io.oriel.spi.Safeguards;
import io.oriel.spi.Settings;
import java.time.Duration;

/**
 * How long a connection may go unanswered. Heartbeats find a silent rank; this finds a cut between
 * two ranks that both still reach rank 0. A paused peer's kernel goes on answering.
 */
record Patience(Duration limit) {
  /** Keep-alive probes begin halfway to the limit, and this many fill the other half. */
  static final int PROBES = 4;

  static Patience of(Settings settings) {
    return new Patience(Safeguards.longestPause(settings));
  }

  int idleSeconds() {
    return (int) Math.max(1, limit.toSeconds() / 2);
  }

  int probeSeconds() {
    return Math.ceilDiv(idleSeconds(), PROBES);
  }
}

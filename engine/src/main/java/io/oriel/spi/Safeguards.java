package io.oriel.spi;

import java.time.Duration;
import java.util.Locale;

/** The settings that the control plane and every transport must read alike. */
public final class Safeguards {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration MOST_TIMEOUT = Duration.ofHours(8);

  private Safeguards() {}

  /** A silent rank, or a cut network, is reported within this time. */
  public static Duration failureTimeout(Settings settings) {
    Duration timeout = settings.duration(Setting.FAILURE_TIMEOUT).orElse(DEFAULT_TIMEOUT);
    if (timeout.compareTo(LEAST_TIMEOUT) < 0 || timeout.compareTo(MOST_TIMEOUT) > 0) {
      throw settings.invalid(Setting.FAILURE_TIMEOUT, "from 2s to 8h");
    }
    return timeout;
  }

  /** A shorter silence is no failure. The rest of the time-out is for noticing a longer one. */
  public static Duration longestPause(Settings settings) {
    return failureTimeout(settings).multipliedBy(4).dividedBy(5);
  }

  /** Whether data that crosses a network must be encrypted. */
  public static boolean tls(Settings settings) {
    return switch (settings.text(Setting.TLS).orElse("off").toLowerCase(Locale.ROOT)) {
      case "on", "true", "yes", "1" -> true;
      case "off", "false", "no", "0" -> false;
      default -> throw settings.invalid(Setting.TLS, "on or off");
    };
  }
}

package io.oriel.engine.control;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.Version;
import io.oriel.spi.Bootstrap;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.FailureListener;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Joins the job that the rank, size, coordinator and secret file settings describe. */
public final class EnvironmentBootstrap implements Bootstrap {
  private static final List<Setting> REQUIRED =
      List.of(Setting.RANK, Setting.SIZE, Setting.COORDINATOR, Setting.SECRET_FILE);
  private static final Duration DEFAULT_JOIN_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration MAX_JOIN_TIMEOUT = Duration.ofDays(365);
  private static final int MAX_RANKS = 1 << 20;

  @Override
  public Optional<ControlPlane> join(Settings settings, FailureListener failures) {
    List<Setting> missing = REQUIRED.stream().filter(s -> settings.text(s).isEmpty()).toList();
    if (missing.size() == REQUIRED.size()) {
      return Optional.empty();
    }
    if (!missing.isEmpty()) {
      throw new OrielException(
          ErrorClass.ARG,
          "%s must be set too: a rank joins its job with all of %s, or runs alone with none"
              .formatted(variables(missing), variables(REQUIRED)));
    }
    return Optional.of(Member.join(invitation(settings), failures));
  }

  static Invitation invitation(Settings settings) {
    int size = settings.integer(Setting.SIZE, 1, MAX_RANKS).orElseThrow();
    int rank = settings.integer(Setting.RANK, 0, size - 1).orElseThrow();
    Duration timeout = settings.duration(Setting.JOIN_TIMEOUT).orElse(DEFAULT_JOIN_TIMEOUT);
    if (timeout.isZero() || timeout.compareTo(MAX_JOIN_TIMEOUT) > 0) {
      throw settings.invalid(Setting.JOIN_TIMEOUT, "more than 0 and at most a year");
    }
    return new Invitation(
        rank,
        size,
        Version.current(),
        Rendezvous.parse(settings),
        SecretFile.read(Path.of(settings.text(Setting.SECRET_FILE).orElseThrow())),
        timeout);
  }

  private static String variables(List<Setting> settings) {
    return settings.stream().map(Setting::variable).collect(Collectors.joining(", "));
  }
}

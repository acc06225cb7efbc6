package io.oriel.engine.control;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.Version;
import io.oriel.engine.local.LocalControl;
import io.oriel.spi.Bootstrap;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Joins the job that the rank, size, coordinator and secret file settings describe. A size of 1 by
 * itself makes a job of one, whatever launcher started the process.
 */
public final class EnvironmentBootstrap implements Bootstrap {
  private static final List<Setting> REQUIRED =
      List.of(Setting.RANK, Setting.SIZE, Setting.COORDINATOR, Setting.SECRET_FILE);
  private static final Duration DEFAULT_JOIN_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration MAX_JOIN_TIMEOUT = Duration.ofDays(365);

  @Override
  public Optional<ControlPlane> join(Settings settings, FailureListener failures) {
    List<Setting> missing = REQUIRED.stream().filter(s -> settings.text(s).isEmpty()).toList();
    if (missing.size() == REQUIRED.size()) {
      return Optional.empty();
    }
    if (missing.size() == REQUIRED.size() - 1
        && settings.text(Setting.SIZE).equals(Optional.of("1"))) {
      return Optional.of(new LocalControl(1).join(0, failures));
    }
    if (!missing.isEmpty()) {
      throw new OrielException(
          ErrorClass.ARG,
          "%s must be set too: a rank joins its job with all of %s, or runs alone with none"
              .formatted(variables(missing), variables(REQUIRED)));
    }
    return Optional.of(
        Addressed.agree(Member.join(invitation(settings), settings, failures), settings));
  }

  static Invitation invitation(Settings settings) {
    int size = settings.integer(Setting.SIZE, 1, Launcher.MAX_RANKS).orElseThrow();
    int rank = settings.integer(Setting.RANK, 0, size - 1).orElseThrow();
    return invitation(
        settings,
        new Launcher.Place(rank, size),
        Rendezvous.parse(settings),
        SecretFile.read(Path.of(settings.text(Setting.SECRET_FILE).orElseThrow())));
  }

  static Invitation invitation(
      Settings settings, Launcher.Place place, Rendezvous where, JobSecret key) {
    return new Invitation(
        place.rank(), place.size(), Version.current(), where, key, joinTimeout(settings));
  }

  static Duration joinTimeout(Settings settings) {
    Duration timeout = settings.duration(Setting.JOIN_TIMEOUT).orElse(DEFAULT_JOIN_TIMEOUT);
    if (timeout.isZero() || timeout.compareTo(MAX_JOIN_TIMEOUT) > 0) {
      throw settings.invalid(Setting.JOIN_TIMEOUT, "more than 0 and at most a year");
    }
    return timeout;
  }

  private static String variables(List<Setting> settings) {
    return settings.stream().map(Setting::variable).collect(Collectors.joining(", "));
  }
}

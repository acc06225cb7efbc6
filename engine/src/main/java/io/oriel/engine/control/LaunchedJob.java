package io.oriel.engine.control;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins the jobs of a process that a launcher started. The launcher only carries rank 0's
 * announcement, once; it is then dismissed, so that the control plane alone judges failures. Later
 * jobs of the process meet at the same place.
 */
public final class LaunchedJob {
  private static final Logger LOG = LoggerFactory.getLogger(LaunchedJob.class);
  private static final Duration FAREWELL_TIME = Duration.ofSeconds(5);
  private static final int SECRET_BYTES = 32;

  private record Meeting(Launcher.Place place, Rendezvous where, JobSecret key) {}

  private final Launcher launcher;
  private boolean asked;
  private @Nullable Meeting meeting;

  /** Set by the joining thread, and read by the caller that gave up on it. */
  private volatile Launcher.@Nullable Place knownPlace;

  /** Bound but never listening, and kept open: it reserves the port for rank 0's listener. */
  private @Nullable SocketChannel reservation;

  public LaunchedJob(Launcher launcher) {
    this.launcher = launcher;
  }

  public synchronized ControlPlane join(Settings settings, FailureListener failures) {
    if (asked) {
      if (meeting == null) {
        throw new OrielException(
            ErrorClass.OTHER, "joining through " + launcher + " failed before");
      }
      return join(meeting, settings, failures);
    }
    asked = true;
    try {
      meeting = meetInTime(settings);
    } catch (RuntimeException e) {
      // Other ranks may wait in the launcher's barrier. At exit, the error has been shown.
      Runtime.getRuntime().addShutdownHook(new Thread(() -> farewell(true)));
      throw e;
    }
    try {
      return join(meeting, settings, failures);
    } finally {
      // Not sooner: a launcher need not keep the value of a rank that has finished.
      farewell(false);
    }
  }

  private static ControlPlane join(Meeting at, Settings settings, FailureListener failures) {
    Invitation invitation =
        EnvironmentBootstrap.invitation(settings, at.place(), at.where(), at.key());
    return Addressed.agree(Member.join(invitation, settings, failures), settings);
  }

  private Meeting meetInTime(Settings settings) {
    try {
      return new LauncherCall<>(EnvironmentBootstrap.joinTimeout(settings), () -> meet(settings))
          .result();
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      if (cause instanceof OrielException refusal) {
        throw new OrielException(refusal.errorClass(), requireNonNull(refusal.getMessage()));
      }
      String problem =
          cause instanceof TimeoutException
              ? absentees()
                  + "; see the launcher's output for one that ended, or raise "
                  + Setting.JOIN_TIMEOUT.variable()
              : cause instanceof IOException ? "" + cause.getMessage() : cause.toString();
      throw new OrielException(
          ErrorClass.OTHER, "cannot join through " + launcher + ": " + problem, cause);
    }
  }

  private String absentees() {
    Launcher.Place place = knownPlace;
    return place == null ? RollCall.NOBODY_NAMED : RollCall.take(launcher, place);
  }

  private Meeting meet(Settings settings) throws IOException {
    Launcher.Place place = launcher.open();
    knownPlace = place;
    String host = ThisHost.identity();
    Optional<InetAddress> chosen = ThisHost.chosenAddress(settings);
    Announcement first;
    List<InetAddress> addresses;
    if (place.rank() == 0) {
      first = announce(host, chosen);
      launcher.exchange(first.encode());
      addresses =
          List.of(
              isOnOneHost(place.size(), host)
                  ? InetAddress.getLoopbackAddress()
                  : chosen.orElse(new InetSocketAddress(0).getAddress()));
    } else {
      launcher.exchange(host);
      first = Announcement.parse(launcher.valueOf(0));
      addresses = first.host().equals(host) ? first.fromSameHost() : first.from(HostAddress.all());
    }
    if (addresses.isEmpty()) {
      throw new IOException(
          "rank 0 listens on %s, none of which leads from this host to its own; check %s"
              .formatted(first, Setting.NETWORK.variable()));
    }
    JobSecret key = new JobSecret(HexFormat.of().parseHex(first.secret()));
    return new Meeting(place, new Rendezvous.Announced(addresses, first.port()), key);
  }

  private Announcement announce(String host, Optional<InetAddress> chosen) throws IOException {
    reservation = SocketChannel.open().setOption(StandardSocketOptions.SO_REUSEADDR, true);
    int port = reservation.bind(new InetSocketAddress(0)).socket().getLocalPort();
    List<InetAddress> addresses =
        chosen
            .map(List::of)
            .orElseGet(
                () ->
                    HostAddress.all().stream()
                        .filter(HostAddress::up)
                        .map(HostAddress::address)
                        .limit(Announcement.MAX_ADDRESSES)
                        .toList());
    String secret = HexFormat.of().formatHex(JobSecret.randomBytes(SECRET_BYTES));
    return new Announcement(host, secret, port, chosen.isPresent(), addresses);
  }

  /** Reads at most one value more than this host has ranks. */
  private boolean isOnOneHost(int size, String host) throws IOException {
    for (int rank = 1; rank < size; rank++) {
      if (!launcher.valueOf(rank).equals(host)) {
        return false;
      }
    }
    return true;
  }

  private void farewell(boolean abort) {
    try {
      new LauncherCall<>(
              FAREWELL_TIME,
              () -> {
                if (abort) {
                  launcher.abort();
                } else {
                  launcher.finish();
                }
                return true;
              })
          .result();
    } catch (ExecutionException e) {
      LOG.debug("{} did not take this rank's last message", launcher, e);
    }
  }
}

package io.oriel.monitoring;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.CallObserver;
import io.oriel.spi.Observer;
import io.oriel.spi.RankInfo;
import io.oriel.spi.Setting;
import io.oriel.spi.WindowInfo;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Serves a rank's meters if ORIEL_METRICS_PORT is set. Every rank loads this class, so it names no
 * Micrometer type.
 */
public final class MetricsObserver implements Observer {
  private static final int MAX_PORT = 65535;

  private volatile @Nullable MetricsEndpoint endpoint;

  /** For ServiceLoader. */
  public MetricsObserver() {}

  @Override
  public boolean joined(RankInfo rank) {
    Optional<Integer> firstPort =
        rank.settings().integer(Setting.METRICS_PORT, 1, MAX_PORT - rank.localRank());
    if (firstPort.isEmpty()) {
      return false;
    }
    int port = firstPort.get() + rank.localRank();
    endpoint = new MetricsEndpoint(rank.rank(), new InetSocketAddress(rank.address(), port));
    return true;
  }

  @Override
  public CallObserver windowOpened(WindowInfo window) {
    return requireNonNull(endpoint).meters().observe(window);
  }

  @Override
  public void left() {
    MetricsEndpoint open = endpoint;
    if (open != null) {
      open.close();
    }
  }
}

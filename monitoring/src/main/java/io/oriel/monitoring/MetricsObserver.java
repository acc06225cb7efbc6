package io.oriel.monitoring;

import static java.util.Objects.requireNonNull;

import io.oriel.Communicator;
import io.oriel.spi.RankInfo;
import io.oriel.spi.Setting;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Counts if ORIEL_METRICS_PORT or ORIEL_REPORT is set. Every rank loads this class, so it names no
 * Micrometer type.
 */
public final class MetricsObserver extends CountingObserver {
  private static final int MAX_PORT = 65535;

  private volatile @Nullable Exports exports;

  /** For ServiceLoader. */
  public MetricsObserver() {}

  @Override
  public boolean joined(RankInfo rank) {
    Optional<Integer> port =
        rank.settings()
            .integer(Setting.METRICS_PORT, 1, MAX_PORT - rank.localRank())
            .map(first -> first + rank.localRank());
    Optional<String> report = rank.settings().text(Setting.REPORT);
    if (port.isEmpty() && report.isEmpty()) {
      return false;
    }
    exports = new Exports(rank, port, report);
    return true;
  }

  @Override
  public void starting(Communicator world) {
    requireNonNull(exports).starting(world);
  }

  @Override
  public void finishing(Communicator world) {
    requireNonNull(exports).finishing(world);
  }

  @Override
  public void left() {
    requireNonNull(exports).close();
  }

  @Override
  RankCounts counts() {
    return requireNonNull(exports).counts();
  }
}

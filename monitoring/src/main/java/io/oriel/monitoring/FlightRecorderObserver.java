package io.oriel.monitoring;

import io.oriel.spi.CallObserver;
import io.oriel.spi.Observer;
import io.oriel.spi.RankInfo;
import io.oriel.spi.WindowInfo;
import jdk.jfr.FlightRecorder;

/**
 * Turns slow synchronisation into Flight Recorder events, if the recorder is up when the rank
 * joins. Otherwise it costs nothing.
 */
public final class FlightRecorderObserver implements Observer {
  private volatile int rank;

  /** For ServiceLoader. */
  public FlightRecorderObserver() {}

  @Override
  public boolean joined(RankInfo info) {
    rank = info.rank();
    return FlightRecorder.isInitialized();
  }

  @Override
  public CallObserver windowOpened(WindowInfo window) {
    return SlowSynchronization.observer(rank, window);
  }
}

package io.oriel.monitoring;

import io.oriel.spi.CallObserver;
import io.oriel.spi.Observer;
import io.oriel.spi.WindowInfo;

/** Feeds a rank's events to its counts. It names no Micrometer type, as every rank loads it. */
abstract class CountingObserver implements Observer {
  /** Called only once {@link #joined} has returned true. */
  abstract RankCounts counts();

  @Override
  public CallObserver windowOpened(WindowInfo window) {
    return counts().windowOpened(window);
  }

  @Override
  public CallObserver communicatorOpened(String name) {
    return counts().communicators();
  }

  @Override
  public void fellBack(String refusedTransport, String reason) {
    counts().fellBack(refusedTransport, reason);
  }

  @Override
  public void rankFailed(int rank, String reason) {
    counts().rankFailed(rank);
  }
}

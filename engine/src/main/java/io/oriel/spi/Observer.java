package io.oriel.spi;

import io.oriel.Communicator;
import io.oriel.JobOptions;

/**
 * The one interposition point, as PMPI is in MPI. Give one to {@link JobOptions#with}, or list it
 * for ServiceLoader, which makes one per rank. Observers stack, and see only the user's calls.
 *
 * <p>An observer cannot change a result. What it throws is logged once and ignored, except from
 * {@link #joined}.
 */
public interface Observer extends JobOptions.Plugin {
  /**
   * Called first, on the joining thread.
   *
   * @return false to hear nothing more, and so to cost nothing
   * @throws io.oriel.OrielException to stop the job from starting, on every rank
   */
  default boolean joined(RankInfo rank) {
    return true;
  }

  /** A window was made, or renamed after {@link CallObserver#closed} on its last observer. */
  default CallObserver windowOpened(WindowInfo window) {
    return CallObserver.NONE;
  }

  /** As {@link #windowOpened}, for a communicator, the world included. */
  default CallObserver communicatorOpened(String name) {
    return CallObserver.NONE;
  }

  /**
   * The job as a whole, or one window, passed over a transport that it would rather have used.
   * Shared memory between different hosts does not count.
   */
  default void fellBack(String refusedTransport, String reason) {}

  /** The job has failed. Called once, from any thread. */
  default void rankFailed(int rank, String reason) {}

  /**
   * Collective, after {@link #joined} and before the user's code. The communicator spans the job
   * and is not observed; use it only if the same observer is active on every rank.
   */
  default void starting(Communicator world) {}

  /** As {@link #starting}, after the user's last call in a job that has not failed. */
  default void finishing(Communicator world) {}

  /** Called last, however the job ended. */
  default void left() {}
}

package io.oriel.engine.control;

import java.io.IOException;

/**
 * What a launcher offers the processes that it starts. Calls may block, and come from one thread at
 * a time, except for {@link #abort} and {@link #hasArrived}. Values hold secrets, so no error may
 * quote one.
 */
public interface Launcher {
  int MAX_RANKS = 1 << 20;

  /** This process's place in the job. */
  record Place(int rank, int size) {}

  /** The first call. */
  Place open() throws IOException;

  /**
   * Collective: publishes this rank's one value, and waits until all ranks have.
   *
   * @param value at most 900 letters, digits and characters of {@code .,:-}
   */
  void exchange(String value) throws IOException;

  /** What a rank published. */
  String valueOf(int rank) throws IOException;

  /**
   * Whether a rank has called {@link #exchange}, while this rank's call still waits and has been
   * given up. It may also fail or block for a rank that has not, or if the launcher cannot tell.
   */
  boolean hasArrived(int rank) throws IOException;

  /** Tells the launcher that this process needs it no more, and may exit. */
  void finish() throws IOException;

  /** Asks the launcher to end the whole job. Another thread may be waiting in a call. */
  void abort() throws IOException;
}

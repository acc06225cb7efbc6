package io.oriel.engine.control;

import java.io.IOException;

/**
 * What a launcher offers the processes that it starts. Calls may block, and come from one thread at
 * a time, except for {@link #abort} and as {@link #showsValuesEarly} allows. Values hold secrets,
 * so no error may quote one.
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
   * Whether another thread may call {@link #valueOf} while {@link #exchange} waits. That call then
   * fails or blocks only for a rank that has not published.
   */
  boolean showsValuesEarly();

  /** Tells the launcher that this process needs it no more, and may exit. */
  void finish() throws IOException;

  /** Asks the launcher to end the whole job. Another thread may be waiting in a call. */
  void abort() throws IOException;
}

package io.oriel;

/**
 * Hears of each error in a call on a window or communicator, on the calling thread. If it returns,
 * the call throws the error, as an MPI call would return its code.
 */
@FunctionalInterface
public interface ErrorHandler {
  /** The default: the call throws, and nothing else happens. */
  ErrorHandler THROW = _ -> {};

  /** Fails the whole job first, as MPI_ERRORS_ABORT does: every later call is PROC_FAILED. */
  ErrorHandler ABORT = _ -> {};

  void handle(OrielException error);
}

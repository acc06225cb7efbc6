package io.oriel.launcher.rank;

/** A program cannot be started. The message says it all, so no stack trace is shown. */
public final class LaunchException extends RuntimeException {
  /** The exit status, as for a wrong command line. */
  public static final int STATUS = 2;

  private static final long serialVersionUID = 1;

  public LaunchException(String message) {
    super(message);
  }
}

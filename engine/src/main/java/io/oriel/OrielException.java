package io.oriel;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A call was refused, or the job failed. A refused call has changed nothing. After {@link
 * ErrorClass#PROC_FAILED}, local memory can still be read and everything can still be closed.
 */
public final class OrielException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorClass errorClass;
  private final transient @Nullable Status truncated;

  public OrielException(ErrorClass errorClass, String message) {
    this(errorClass, message, null);
  }

  public OrielException(ErrorClass errorClass, String message, @Nullable Throwable cause) {
    this(errorClass, message, cause, null);
  }

  public OrielException(
      ErrorClass errorClass,
      String message,
      @Nullable Throwable cause,
      @Nullable Status truncated) {
    super(message, cause);
    this.errorClass = errorClass;
    this.truncated = truncated;
  }

  public ErrorClass errorClass() {
    return errorClass;
  }

  /** For a receive that was too short: the message's source and tag, and the bytes stored. */
  public Optional<Status> truncated() {
    return Optional.ofNullable(truncated);
  }
}

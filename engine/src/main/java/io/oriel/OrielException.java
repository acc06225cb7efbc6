package io.oriel;

import org.jspecify.annotations.Nullable;

/**
 * A call was refused, or the job failed. A refused call has changed nothing. After {@link
 * ErrorClass#PROC_FAILED}, local memory can still be read and everything can still be closed.
 */
public final class OrielException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorClass errorClass;

  public OrielException(ErrorClass errorClass, String message) {
    this(errorClass, message, null);
  }

  public OrielException(ErrorClass errorClass, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.errorClass = errorClass;
  }

  public ErrorClass errorClass() {
    return errorClass;
  }
}

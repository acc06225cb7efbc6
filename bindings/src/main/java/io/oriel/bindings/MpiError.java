package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_ERR_ASSERT;
import static io.oriel.bindings.Abi.MPI_ERR_BUFFER;
import static io.oriel.bindings.Abi.MPI_ERR_COMM;
import static io.oriel.bindings.Abi.MPI_ERR_COUNT;
import static io.oriel.bindings.Abi.MPI_ERR_DISP;
import static io.oriel.bindings.Abi.MPI_ERR_GROUP;
import static io.oriel.bindings.Abi.MPI_ERR_INFO_VALUE;
import static io.oriel.bindings.Abi.MPI_ERR_INTERN;
import static io.oriel.bindings.Abi.MPI_ERR_KEYVAL;
import static io.oriel.bindings.Abi.MPI_ERR_NOT_SAME;
import static io.oriel.bindings.Abi.MPI_ERR_NO_MEM;
import static io.oriel.bindings.Abi.MPI_ERR_OP;
import static io.oriel.bindings.Abi.MPI_ERR_OTHER;
import static io.oriel.bindings.Abi.MPI_ERR_PROC_ABORTED;
import static io.oriel.bindings.Abi.MPI_ERR_RANK;
import static io.oriel.bindings.Abi.MPI_ERR_REQUEST;
import static io.oriel.bindings.Abi.MPI_ERR_RMA_ATTACH;
import static io.oriel.bindings.Abi.MPI_ERR_RMA_FLAVOR;
import static io.oriel.bindings.Abi.MPI_ERR_RMA_RANGE;
import static io.oriel.bindings.Abi.MPI_ERR_RMA_SHARED;
import static io.oriel.bindings.Abi.MPI_ERR_RMA_SYNC;
import static io.oriel.bindings.Abi.MPI_ERR_ROOT;
import static io.oriel.bindings.Abi.MPI_ERR_SIZE;
import static io.oriel.bindings.Abi.MPI_ERR_TAG;
import static io.oriel.bindings.Abi.MPI_ERR_TRUNCATE;
import static io.oriel.bindings.Abi.MPI_ERR_TYPE;
import static io.oriel.bindings.Abi.MPI_ERR_WIN;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.Status;
import org.jspecify.annotations.Nullable;

/** An error on its way to the handler in force. A Java stack would mean nothing to the program. */
final class MpiError extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int code;

  /** Whose handler is in force, where the call's arguments do not say. */
  final transient @Nullable Subject subject;

  /** What a receive that was too short did store. */
  final transient @Nullable Status truncated;

  MpiError(int code, String message) {
    this(code, message, null, null);
  }

  MpiError(int code, String message, @Nullable Subject subject, @Nullable Throwable cause) {
    this(code, message, subject, cause, null);
  }

  private MpiError(
      int code,
      String message,
      @Nullable Subject subject,
      @Nullable Throwable cause,
      @Nullable Status truncated) {
    super(message, cause, false, false);
    this.truncated = truncated;
    this.code = code;
    this.subject = subject;
  }

  /** Keeps a cause only where it tells more: a failed peer, or a fault of ours. */
  static MpiError of(Throwable thrown, @Nullable Subject subject) {
    if (thrown instanceof MpiError error) {
      return error.subject == null
          ? new MpiError(error.code, error.toString(), subject, error.getCause(), error.truncated)
          : error;
    }
    if (thrown instanceof ArithmeticException) {
      return new MpiError(
          MPI_ERR_COUNT, "a count times its type's size is too large", subject, null);
    }
    int code =
        switch (thrown) {
          case OrielException error -> code(error.errorClass());
          case OutOfMemoryError _ -> MPI_ERR_NO_MEM;
          default -> MPI_ERR_INTERN;
        };
    return new MpiError(
        code,
        thrown instanceof OrielException ? String.valueOf(thrown.getMessage()) : thrown.toString(),
        subject,
        code == MPI_ERR_PROC_ABORTED || code == MPI_ERR_INTERN ? thrown : null,
        thrown instanceof OrielException error ? error.truncated().orElse(null) : null);
  }

  @Override
  @SuppressWarnings("OverrideThrowableToString") // The class's name would reach the user.
  public String toString() {
    return String.valueOf(getMessage());
  }

  private static int code(ErrorClass errorClass) {
    return switch (errorClass) {
      case ARG -> MPI_ERR_ARG;
      case ASSERT -> MPI_ERR_ASSERT;
      case BUFFER -> MPI_ERR_BUFFER;
      case COMM -> MPI_ERR_COMM;
      case COUNT -> MPI_ERR_COUNT;
      case DISP -> MPI_ERR_DISP;
      case GROUP -> MPI_ERR_GROUP;
      case INFO_VALUE -> MPI_ERR_INFO_VALUE;
      case INTERN -> MPI_ERR_INTERN;
      case KEYVAL -> MPI_ERR_KEYVAL;
      case NO_MEM -> MPI_ERR_NO_MEM;
      case NOT_SAME -> MPI_ERR_NOT_SAME;
      case OP -> MPI_ERR_OP;
      case OTHER -> MPI_ERR_OTHER;
      case PROC_FAILED -> MPI_ERR_PROC_ABORTED;
      case RANK -> MPI_ERR_RANK;
      case REQUEST -> MPI_ERR_REQUEST;
      case RMA_ATTACH -> MPI_ERR_RMA_ATTACH;
      case RMA_FLAVOR -> MPI_ERR_RMA_FLAVOR;
      case RMA_RANGE -> MPI_ERR_RMA_RANGE;
      case RMA_SHARED -> MPI_ERR_RMA_SHARED;
      case RMA_SYNC -> MPI_ERR_RMA_SYNC;
      case ROOT -> MPI_ERR_ROOT;
      case SIZE -> MPI_ERR_SIZE;
      case TAG -> MPI_ERR_TAG;
      case TRUNCATE -> MPI_ERR_TRUNCATE;
      case TYPE -> MPI_ERR_TYPE;
      case WIN -> MPI_ERR_WIN;
    };
  }
}

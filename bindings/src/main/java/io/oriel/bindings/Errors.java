package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_INTERN;
import static io.oriel.bindings.Abi.MPI_ERR_UNSUPPORTED_OPERATION;

import org.jspecify.annotations.Nullable;

/** Turns whatever a call threw into a code, through the error handler in force. */
final class Errors {
  private Errors() {}

  /** Never throws. Without a subject, the handler is that of MPI_COMM_SELF, as in MPI-4. */
  static int raise(String call, @Nullable Subject subject, long status, Throwable thrown) {
    try {
      MpiError error = MpiError.of(thrown, subject);
      Statuses.at(status).setIfTruncated(0, error);
      Subject owner = error.subject == null ? MpiComm.SELF : error.subject;
      String message = call + ": " + error;
      ErrorCodes.remember(error.code, message);
      Handlers.Handler handler = Lifecycle.isRunning() ? owner.handler : Handlers.FATAL;
      handler.invoke(owner, new MpiError(error.code, message, owner, error.getCause()));
      return error.code;
    } catch (Throwable again) {
      // The handler did not run, so returning could let a program go on with wrong data.
      System.err.println("oriel: an error could not be handled, which ends the process");
      Runtime.getRuntime().halt(MPI_ERR_INTERN);
      return MPI_ERR_INTERN;
    }
  }

  static int unsupported(Text call, long comm) {
    return raise(
        call.read(),
        MpiComm.HANDLES.find(comm),
        0,
        new MpiError(
            MPI_ERR_UNSUPPORTED_OPERATION,
            "Oriel does not have this call; docs/c-fortran.md lists those that it has"));
  }
}

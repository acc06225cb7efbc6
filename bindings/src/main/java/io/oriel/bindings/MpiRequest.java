package io.oriel.bindings;

import io.oriel.OrielException;
import io.oriel.Request;
import io.oriel.Status;
import org.jspecify.annotations.Nullable;

/** A request that the program holds. One thread at a time uses it, as MPI requires. */
final class MpiRequest {
  static final Handles<MpiRequest> HANDLES = new Handles<>(Handles.Kind.REQUEST);

  /** Null if the other side is MPI_PROC_NULL. */
  final @Nullable Request request;

  private final Subject subject;
  private @Nullable MpiError error;

  MpiRequest(@Nullable Request request, Subject subject) {
    this.request = request;
    this.subject = subject;
  }

  /** One that failed is complete too. */
  boolean isComplete() {
    try {
      return request == null || error != null || request.test();
    } catch (OrielException e) {
      error = MpiError.of(e, subject);
      return true;
    }
  }

  /** Waits, and gives the status or throws the operation's error. */
  Status await() {
    if (error != null) {
      throw error;
    } else if (request == null) {
      return Statuses.FROM_NOBODY;
    }
    try {
      request.await();
      return request instanceof Request.Receive receive ? receive.status() : Statuses.EMPTY;
    } catch (OrielException e) {
      throw MpiError.of(e, subject);
    }
  }
}

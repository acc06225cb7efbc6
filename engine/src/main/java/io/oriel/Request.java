package io.oriel;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An operation in progress. Its buffers belong to it until it is complete. It advances whether or
 * not anybody waits, needs no freeing, and can be asked any number of times.
 */
public interface Request {
  /** A receive in progress. */
  interface Receive extends Request {
    /** Waits, and returns the envelope of what arrived. */
    Status status();
  }

  /** Whether it is complete. Throws the operation's error, if it had one. */
  boolean test();

  /** Waits until it is complete. Throws the operation's error, if it had one. */
  void await();

  /**
   * Completes, normally or not, with the request. Dependent actions run on a virtual thread or the
   * thread that adds them, and may call Oriel. Cancelling it does not cancel the operation.
   */
  CompletableFuture<@Nullable Void> future();

  /** Waits for all of them, and only then throws the first error. */
  static void waitAll(List<? extends Request> requests) {
    OrielException first = null;
    for (Request request : requests) {
      try {
        request.await();
      } catch (OrielException e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  /**
   * Waits for any of a rank's requests, and returns the lowest index of a complete one. Remove that
   * from the list before calling again. An empty list is an ARG error.
   */
  static int waitAny(List<? extends Request> requests) {
    if (requests.isEmpty()) {
      throw new OrielException(ErrorClass.ARG, "waitAny: the list of requests is empty");
    }
    requests.getFirst().awaitThisOrAnyOf(requests);
    int index = 0;
    try {
      while (!requests.get(index).test()) {
        index++;
      }
    } catch (OrielException e) {
      throw new OrielException(
          e.errorClass(),
          "waitAny: request " + index + ": " + e.getMessage(),
          e,
          e.truncated().orElse(null));
    }
    return index;
  }

  /** Waits until this request or one of the others is complete. {@link #waitAny} is built on it. */
  void awaitThisOrAnyOf(List<? extends Request> others);
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_IN_STATUS;
import static io.oriel.bindings.Abi.MPI_REQUEST_NULL;
import static io.oriel.bindings.Abi.MPI_UNDEFINED;
import static java.util.Objects.requireNonNull;

import io.oriel.Request;
import io.oriel.Status;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Completion. A request that completes is freed, whether it failed or not. */
final class Requests {
  private static final Handles<MpiRequest> HANDLES = MpiRequest.HANDLES;

  private Requests() {}

  static int adopt(@Nullable Request request, Subject subject) {
    return HANDLES.add(new MpiRequest(request, subject));
  }

  static void await(Cells request, Statuses status) {
    status.set(finish(request, 0));
  }

  static void test(Cells request, Cells flag, Statuses status) {
    boolean complete = isComplete(request.get());
    flag.set(complete);
    if (complete) {
      await(request, status);
    }
  }

  static void waitAll(int count, Cells requests, Statuses statuses) {
    active(count, requests);
    finishEach(IntStream.range(0, count).toArray(), requests, statuses);
  }

  static void testAll(int count, Cells requests, Cells flag, Statuses statuses) {
    int[] active = active(count, requests);
    boolean all = complete(active, requests).length == active.length;
    flag.set(all);
    if (all) {
      waitAll(count, requests, statuses);
    }
  }

  static void waitAny(int count, Cells requests, Cells index, Statuses status) {
    int[] active = active(count, requests);
    finishFirst(awaitSome(active, requests), requests, index, status);
  }

  static void testAny(int count, Cells requests, Cells index, Cells flag, Statuses status) {
    int[] active = active(count, requests);
    int[] complete = complete(active, requests);
    flag.set(complete.length > 0 || active.length == 0);
    finishFirst(complete, requests, index, status);
  }

  static void waitSome(int count, Cells requests, Cells done, Cells indices, Statuses statuses) {
    awaitSome(active(count, requests), requests);
    testSome(count, requests, done, indices, statuses);
  }

  static void testSome(int count, Cells requests, Cells done, Cells indices, Statuses statuses) {
    int[] active = active(count, requests);
    int[] complete = complete(active, requests);
    done.set(active.length == 0 ? MPI_UNDEFINED : complete.length);
    for (int i = 0; i < complete.length; i++) {
      indices.set(i, (long) complete[i] + indices.firstIndex());
    }
    finishEach(complete, requests, statuses);
  }

  static void peek(long handle, Cells flag, Statuses status) {
    boolean complete = isComplete(handle);
    flag.set(complete);
    if (complete) {
      status.set(handle == MPI_REQUEST_NULL ? Statuses.EMPTY : HANDLES.get(handle).await());
    }
  }

  static void free(Cells request) {
    // Nobody will wait, so a future has to unpack what arrives.
    if (HANDLES.get(request.get()).request instanceof Request.Receive receive) {
      var _ = receive.future();
    }
    HANDLES.release(request, 0);
  }

  private static boolean isComplete(long handle) {
    return handle == MPI_REQUEST_NULL || HANDLES.get(handle).isComplete();
  }

  /** The indices of those that are not null. Refuses a wrong handle before anything completes. */
  private static int[] active(int count, Cells requests) {
    long[] handles = requests.longs(count);
    int[] active = IntStream.range(0, count).filter(i -> handles[i] != MPI_REQUEST_NULL).toArray();
    for (int index : active) {
      HANDLES.get(handles[index]);
    }
    return active;
  }

  private static int[] complete(int[] active, Cells requests) {
    return IntStream.of(active).filter(index -> isComplete(requests.get(index))).toArray();
  }

  private static int[] awaitSome(int[] active, Cells requests) {
    int[] complete = complete(active, requests);
    while (complete.length == 0 && active.length > 0) {
      List<Request> pending =
          IntStream.of(active)
              .mapToObj(index -> requireNonNull(HANDLES.get(requests.get(index)).request))
              .toList();
      pending.getFirst().awaitThisOrAnyOf(pending);
      complete = complete(active, requests);
    }
    return complete;
  }

  private static Status finish(Cells requests, int index) {
    long handle = requests.get(index);
    if (handle == MPI_REQUEST_NULL) {
      return Statuses.EMPTY;
    }
    MpiRequest request = HANDLES.get(handle);
    HANDLES.release(requests, index);
    return request.await();
  }

  private static void finishFirst(int[] complete, Cells requests, Cells index, Statuses status) {
    index.set(complete.length == 0 ? MPI_UNDEFINED : complete[0] + index.firstIndex());
    status.set(complete.length == 0 ? Statuses.EMPTY : finish(requests, complete[0]));
  }

  /** The statuses get error codes only if some request failed. */
  private static void finishEach(int[] indices, Cells requests, Statuses statuses) {
    int[] codes = new int[indices.length];
    MpiError first = null;
    for (int i = 0; i < indices.length; i++) {
      try {
        statuses.set(i, finish(requests, indices[i]));
      } catch (MpiError error) {
        statuses.setIfTruncated(i, error);
        codes[i] = error.code;
        String message = "request " + indices[i] + ": " + error;
        first =
            first != null
                ? first
                : new MpiError(MPI_ERR_IN_STATUS, message, error.subject, error.getCause());
      }
    }
    if (first != null) {
      for (int i = 0; i < codes.length; i++) {
        statuses.setError(i, codes[i]);
      }
      throw first;
    }
  }
}

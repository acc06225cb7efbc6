package io.oriel.engine.call;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorHandler;
import io.oriel.Group;
import io.oriel.OrielException;
import io.oriel.engine.call.Observers.Shield;
import io.oriel.engine.wire.JobState;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import io.oriel.spi.Observer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The way in and out of every call on one window or communicator. Any thread, without the lock.
 *
 * <pre>{@code
 * long started = calls.enter(call);
 * try {
 *   ...
 * } catch (OrielException e) {
 *   throw calls.failed(call, e);
 * }
 * calls.leave(call, peer, bytes, started);
 * }</pre>
 */
public final class Calls {
  /** In place of the time at which a call started. */
  public static final long UNTIMED = Long.MIN_VALUE;

  private final String kind;
  private final int[] worldRanks;
  private final int rank;
  private final JobState job;
  private final Observers observers;
  private final BiFunction<Observer, String, CallObserver> opener;

  private volatile String name;
  private volatile ErrorHandler handler = ErrorHandler.THROW;
  private volatile @Nullable Shield observer;

  /** The opener asks an observer for its view of the subject under a name. */
  public Calls(
      String kind,
      String name,
      Group group,
      int rank,
      JobState job,
      Observers observers,
      BiFunction<Observer, String, CallObserver> opener) {
    this.kind = kind;
    this.name = name;
    this.worldRanks = IntStream.range(0, group.size()).map(group::worldRank).toArray();
    this.rank = rank;
    this.job = job;
    this.observers = observers;
    this.opener = opener;
    this.observer = observers.open(each -> opener.apply(each, name));
  }

  public String name() {
    return name;
  }

  public synchronized void rename(String newName) {
    name = requireNonNull(newName, "name");
    closed();
    observer = observers.open(each -> opener.apply(each, newName));
  }

  public ErrorHandler handler() {
    return handler;
  }

  public void setHandler(ErrorHandler newHandler) {
    handler = requireNonNull(newHandler, "handler");
  }

  public long enter(Call call) {
    Shield watching = observer;
    return watching != null && watching.entering(call) ? System.nanoTime() : UNTIMED;
  }

  /** As {@link #enter}, for a one-sided operation. */
  public long enterOperation(Call call) {
    Shield watching = observer;
    return watching != null && watching.entersOperations() ? enter(call) : UNTIMED;
  }

  /** The peer is a rank of the subject, or {@link CallObserver#NO_PEER}. */
  public void leave(Call call, int peer, long bytes, long started) {
    Shield watching = observer;
    if (watching != null) {
      watching.completed(
          call,
          peer < 0 ? CallObserver.NO_PEER : worldRanks[peer],
          bytes,
          started == UNTIMED ? -1 : System.nanoTime() - started);
    }
  }

  /** A call that may allocate. */
  public <T> T get(Call call, int peer, long bytes, Supplier<T> body) {
    long started = enter(call);
    T result;
    try {
      result = body.get();
    } catch (OrielException e) {
      throw failed(call, e);
    }
    leave(call, peer, bytes, started);
    return result;
  }

  public <T> T get(Call call, Supplier<T> body) {
    return get(call, CallObserver.NO_PEER, 0, body);
  }

  public void run(Call call, int peer, long bytes, Runnable body) {
    get(
        call,
        peer,
        bytes,
        () -> {
          body.run();
          return call;
        });
  }

  public void run(Call call, Runnable body) {
    run(call, CallObserver.NO_PEER, 0, body);
  }

  /** Says where the error happened, tells observers and the handler, and returns what to throw. */
  public OrielException failed(Call call, OrielException cause) {
    OrielException error =
        new OrielException(
            cause.errorClass(),
            "%s on %s \"%s\" at rank %d: %s"
                .formatted(call.methodName(), kind, name, rank, cause.getMessage()),
            cause.getCause(),
            cause.truncated().orElse(null));
    Shield watching = observer;
    if (watching != null) {
      watching.failed(call, error);
    }
    ErrorHandler inForce = handler;
    if (inForce.equals(ErrorHandler.ABORT)) {
      job.fail(worldRanks[rank], "its error handler aborted on " + error.getMessage());
    }
    inForce.handle(error);
    return error;
  }

  public void lockContended() {
    Shield watching = observer;
    if (watching != null) {
      watching.lockContended();
    }
  }

  public void deferredLockGranted(long nanos) {
    Shield watching = observer;
    if (watching != null) {
      watching.deferredLockGranted(nanos);
    }
  }

  public void closed() {
    Shield watching = observer;
    if (watching != null) {
      watching.closed();
    }
  }
}

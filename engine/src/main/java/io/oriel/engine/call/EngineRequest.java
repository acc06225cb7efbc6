package io.oriel.engine.call;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.Request;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Wait;
import io.oriel.spi.Call;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user's handle on an operation. */
public class EngineRequest implements Request {
  private final Operation operation;
  private final Lane[] lanes;
  private final Calls calls;
  private final Futures futures;
  private final Progress progress;

  /** Lets a finished request be asked again without the lock, even after the job has ended. */
  private volatile boolean done;

  public EngineRequest(Operation operation, Lane[] lanes, Calls calls, Futures futures) {
    this.operation = operation;
    this.lanes = lanes;
    this.calls = calls;
    this.futures = futures;
    this.progress = futures.progress();
  }

  @Override
  public final boolean test() {
    return calls.get(Call.REQUEST_TEST, this::poll);
  }

  @Override
  public final void await() {
    calls.run(
        Call.REQUEST_AWAIT,
        () -> {
          waitFor(lanes, this::isDone);
          operation.collect();
        });
  }

  @Override
  public final void awaitThisOrAnyOf(List<? extends Request> others) {
    calls.run(
        Call.REQUEST_AWAIT,
        () -> {
          List<EngineRequest> all =
              Stream.concat(Stream.of(this), others.stream().map(this::sibling)).toList();
          waitFor(lanesOf(all.stream()), () -> all.stream().anyMatch(EngineRequest::isDone));
        });
  }

  @Override
  public final CompletableFuture<@Nullable Void> future() {
    calls.run(Call.REQUEST_FUTURE, operation::checkPortable);
    return futures.watch(this);
  }

  private static Lane[] lanesOf(Stream<EngineRequest> requests) {
    return requests.flatMap(request -> Stream.of(request.lanes)).distinct().toArray(Lane[]::new);
  }

  /** With the lock held. */
  final boolean isDone() {
    if (!done && operation.isDone()) {
      done = true;
    }
    return done;
  }

  /** Once the request is done or the job has ended. */
  final void complete(CompletableFuture<@Nullable Void> future) {
    try {
      if (!done) {
        progress.job().checkRunning();
      }
      operation.collect();
      future.complete(null);
    } catch (OrielException e) {
      future.completeExceptionally(handled(e));
    }
  }

  private RuntimeException handled(OrielException error) {
    try {
      return calls.failed(Call.REQUEST_FUTURE, error);
    } catch (RuntimeException fromHandler) {
      return fromHandler;
    }
  }

  private boolean poll() {
    if (!done) {
      progress.lock().lock();
      try {
        if (!isDone() && progress.drive(lanes)) {
          isDone();
        }
      } finally {
        progress.exit();
      }
    }
    if (!done) {
      progress.policy().missed();
      return false;
    }
    operation.collect();
    return true;
  }

  private void waitFor(Lane[] driven, BooleanSupplier condition) {
    if (!done) {
      progress.lock().lock();
      try {
        progress.waitFor(driven, "a request", "", Wait.ANY_PEER).until(condition);
      } finally {
        progress.exit();
      }
    }
  }

  private EngineRequest sibling(Request other) {
    if (other instanceof EngineRequest request && request.progress.equals(progress)) {
      return request;
    }
    throw new OrielException(ErrorClass.REQUEST, "the requests are not all of one rank's job");
  }
}

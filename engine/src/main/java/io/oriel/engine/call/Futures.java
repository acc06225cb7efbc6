package io.oriel.engine.call;

import io.oriel.OrielException;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Completes a rank's futures. One thread waits for all of them, and ends when none is left. */
public final class Futures {
  private record Watch(EngineRequest request, CompletableFuture<@Nullable Void> future) {}

  private final Progress progress;
  private final Lane[] lanes;
  private final List<Watch> watches = new ArrayList<>();

  private boolean watching;

  public Futures(Progress progress, List<Lane> lanes) {
    this.lanes = lanes.toArray(Lane[]::new);
    this.progress = progress;
  }

  Progress progress() {
    return progress;
  }

  CompletableFuture<@Nullable Void> watch(EngineRequest request) {
    CompletableFuture<@Nullable Void> future = new CompletableFuture<>();
    progress.lock().lock();
    try {
      if (!request.isDone()) {
        watches.add(new Watch(request, future));

        if (!watching) {
          watching = true;
          Thread.ofVirtual().name("oriel-futures").start(this::watchAll);
        }
        return future;
      }
    } finally {
      progress.exit();
    }
    request.complete(future);
    return future;
  }

  private void watchAll() {
    progress.lock().lock();
    try {
      Wait wait = progress.waitFor(lanes, "", "", Wait.ANY_PEER);
      while (!watches.isEmpty()) {
        wait.step();
        watches.removeIf(watch -> watch.request.isDone() && dispatch(watch));
      }
    } catch (OrielException ended) {
      watches.removeIf(this::dispatch);
    } finally {
      watching = false;

      progress.exit();
    }
  }

  /** Dependent actions get a thread of their own, so that they may wait in Oriel. */
  private boolean dispatch(Watch watch) {
    Thread.ofVirtual().start(() -> watch.request.complete(watch.future));
    return true;
  }
}

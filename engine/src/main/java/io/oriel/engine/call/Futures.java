package io.oriel.engine.call;

import io.oriel.OrielException;
import io.oriel.engine.wire.IdlePolicy;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Completes a rank's futures. One thread waits for all of them, and ends when none is left. */
public final class Futures {
  private record Watch(EngineRequest request, CompletableFuture<@Nullable Void> future) {}

  private final Progress progress;
  private final Set<Lane> lanes = new HashSet<>();
  private final List<Watch> watches = new ArrayList<>();

  private Lane[] driven = {};
  private boolean watching;

  public Futures(Progress progress) {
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
        if (Collections.addAll(lanes, EngineRequest.lanesOf(Stream.of(request)))) {
          driven = lanes.toArray(Lane[]::new);
          progress.changed();
        }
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
      for (long idle = IdlePolicy.BUSY; !watches.isEmpty(); ) {
        idle = progress.step(driven, idle);
        watches.removeIf(watch -> watch.request.isDone() && dispatch(watch));
      }
    } catch (OrielException ended) {
      watches.removeIf(this::dispatch);
    } finally {
      watching = false;
      lanes.clear();
      progress.exit();
    }
  }

  /** Dependent actions get a thread of their own, so that they may wait in Oriel. */
  private boolean dispatch(Watch watch) {
    Thread.ofVirtual().start(() -> watch.request.complete(watch.future));
    return true;
  }
}

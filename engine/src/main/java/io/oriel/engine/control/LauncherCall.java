package io.oriel.engine.control;

import io.oriel.spi.ServiceThreads;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A launcher's calls cannot be interrupted, so each gets a thread that can be left behind. */
final class LauncherCall<T> {
  private final FutureTask<T> task;
  private final long deadlineNanos;

  /** Starts the call. */
  LauncherCall(Duration limit, Callable<T> call) {
    task = new FutureTask<>(call);
    deadlineNanos = System.nanoTime() + TimeUnit.NANOSECONDS.convert(limit);
    ServiceThreads.named("oriel-join").start(task);
  }

  /** Ignores interrupts. The cause of a failure is the call's own, or a TimeoutException. */
  T result() throws ExecutionException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return task.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (TimeoutException e) {
          throw new ExecutionException(e);
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

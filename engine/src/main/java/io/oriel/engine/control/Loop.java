package io.oriel.engine.control;

import io.oriel.spi.ServiceThreads;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * A rank's one control thread. It owns every control socket and all protocol state; other threads
 * reach them only through {@link #execute} and {@link #stop}.
 */
final class Loop {
  private record Timer(long dueNanos, Runnable action) {}

  /** A stopping loop goes on writing for this long, so that a last notice gets out. */
  private static final Duration LINGER = Duration.ofMillis(500);

  private final Selector selector;
  private final Thread thread;
  private final long startNanos = System.nanoTime();
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Queue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::dueNanos));
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private boolean stopping;
  private boolean lingered;

  /** If the thread dies, its sockets close, which peers take as this rank's failure. */
  Loop(String name, Consumer<Throwable> onCrash) throws IOException {
    selector = Selector.open();
    thread = ServiceThreads.named(name).unstarted(() -> run(onCrash));
  }

  void start() {
    thread.start();
  }

  void execute(Runnable task) {
    if (!ended.isDone()) {
      tasks.add(task);
      selector.wakeup();
    }
  }

  void schedule(Duration delay, Runnable action) {
    timers.add(new Timer(now() + delay.toNanos(), action));
  }

  /** The loop closes the channel when it ends. */
  SelectionKey register(SelectableChannel channel, int interest, Runnable onReady)
      throws IOException {
    return channel.configureBlocking(false).register(selector, interest, onReady);
  }

  /** Runs the tasks given so far, closes every channel, and waits for that. */
  void stop() {
    execute(
        () -> {
          stopping = true;
          schedule(LINGER, () -> lingered = true);
        });
    if (!Thread.currentThread().equals(thread)) {
      ended.join();
    }
  }

  static void discard(Closeable resource) {
    try {
      resource.close();
    } catch (IOException ignored) {
      // The descriptor is released all the same.
    }
  }

  private void run(Consumer<Throwable> onCrash) {
    try {
      while (!stopping || (!lingered && hasUnsentBytes())) {
        selector.select(Loop::dispatch, millisToNextTimer());
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
          task.run();
        }
        while (!timers.isEmpty() && timers.element().dueNanos() <= now()) {
          timers.remove().action().run();
        }
      }
    } catch (IOException | RuntimeException | Error e) {
      onCrash.accept(e);
    } finally {
      List.copyOf(selector.keys()).forEach(key -> discard(key.channel()));
      discard(selector);
      ended.complete(true);
    }
  }

  private static void dispatch(SelectionKey key) {
    if (key.isValid()) {
      ((Runnable) key.attachment()).run();
    }
  }

  private boolean hasUnsentBytes() {
    return selector.keys().stream()
        .anyMatch(key -> key.isValid() && (key.interestOps() & SelectionKey.OP_WRITE) != 0);
  }

  /** 0 means no limit. */
  private long millisToNextTimer() {
    Timer next = timers.peek();
    return next == null ? 0 : Math.max(0, next.dueNanos() - now()) / 1_000_000 + 1;
  }

  private long now() {
    return System.nanoTime() - startNanos;
  }
}

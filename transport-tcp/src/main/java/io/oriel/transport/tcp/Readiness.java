package io.oriel.transport.tcp;

import static java.util.Objects.requireNonNull;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.oriel.transport.tcp.Sockets.Interest;
import io.oriel.transport.tcp.Sockets.Selectable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the sockets that are ready. Netty's I/O handlers are single-threaded, so there are two over
 * the same sockets. The poller never blocks and belongs to the holder of the engine's lock. The
 * sleeper belongs to the progress thread, which brings it up to date in {@link #arm}. Both are
 * level-triggered, so neither takes events from the other.
 */
final class Readiness {
  /** How long the sleeper blocks while time-outs are running. */
  private static final long TICK_NANOS = Duration.ofMillis(500).toNanos();

  private static final long NO_DEADLINE = -1;
  private static final long LONGEST_SLEEP_NANOS = Duration.ofDays(1).toNanos();

  private final Sockets sockets;
  private final IoHandler poller;
  private final IoHandler sleeper;
  private final IoHandlerContext neverBlock = new Blocking(false);
  private final IoHandlerContext blockUntilWoken = new Blocking(true);
  private final List<Watch> ready = new ArrayList<>();

  /** Watches that {@link #arm} must look at, in order, since descriptor numbers are reused. */
  private final List<Watch> changed = new ArrayList<>();

  private volatile boolean armed;
  private volatile boolean woken;
  private volatile long deadlineNanos = NO_DEADLINE;

  Readiness(Sockets sockets) {
    this.sockets = sockets;
    poller = newHandler(sockets);
    try {
      sleeper = newHandler(sockets);
    } catch (RuntimeException e) {
      poller.destroy();
      throw e;
    }
  }

  /** Takes over the socket: closing the watch closes it, as does a failure here. */
  Watch watch(Selectable socket, Interest interest, Runnable onReady) throws IOException {
    try {
      Watch watch = new Watch(socket, onReady);
      watch.expect(interest);
      return watch;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** Runs the action of every ready watch; outside Netty, which would swallow its exceptions. */
  void poll() {
    ready.clear();
    poller.run(neverBlock);
    for (int i = 0; i < ready.size(); i++) {
      Watch watch = ready.get(i);
      if (!watch.closed) {
        watch.onReady.run();
      }
    }
  }

  void arm(boolean timeoutsRunning) throws IOException {
    int kept = 0;
    for (int i = 0; i < changed.size(); i++) {
      Watch watch = changed.get(i);
      watch.updateSleeper();
      watch.listed = watch.sleeperInterest == Interest.READ_AND_WRITE;
      if (watch.listed) {
        changed.set(kept++, watch);
      }
    }
    while (changed.size() > kept) {
      changed.removeLast();
    }
    deadlineNanos = timeoutsRunning ? System.nanoTime() + TICK_NANOS : NO_DEADLINE;
    armed = true;
  }

  void await() {
    sleeper.run(blockUntilWoken);
    armed = false;
    woken = false;
  }

  /** The handler announces its sleep before it reads the flag, so one of the two steps is seen. */
  void wakeup() {
    woken = true;
    sleeper.wakeup();
  }

  void wakeupIfArmed() {
    if (armed) {
      wakeup();
    }
  }

  /** Closes every socket that is still watched. */
  void close() {
    poller.prepareToDestroy();
    poller.destroy();
    sleeper.destroy();
  }

  private static IoHandler newHandler(Sockets sockets) {
    IoHandler handler = sockets.handlers().newHandler(new AnyThread());
    handler.initialize();
    return handler;
  }

  private static IoRegistration register(
      IoHandler handler, Selectable socket, Consumer<IoEvent> onReady) throws IOException {
    try {
      return handler.register(socket.handle(onReady));
    } catch (Exception e) {
      throw new IOException("cannot watch a socket: " + e.getMessage(), e);
    }
  }

  /** One socket in both handlers. */
  final class Watch {
    private final Selectable socket;
    private final IoRegistration inPoller;
    private Runnable onReady;
    private Interest interest = Interest.NOTHING;
    private @Nullable IoRegistration inSleeper;
    private Interest sleeperInterest = Interest.NOTHING;
    private boolean listed;
    private boolean closed;

    /** The sleeper clears it on finding room; the engine then writes again, which may set it. */
    private volatile boolean full;

    private Watch(Selectable socket, Runnable onReady) throws IOException {
      this.socket = socket;
      this.onReady = onReady;
      inPoller = register(poller, socket, _ -> ready.add(this));
    }

    void onReady(Runnable action) {
      onReady = action;
    }

    void expect(Interest next) {
      interest = next;
      inPoller.submit(sockets.ops(next));
      noteChange();
    }

    /** Whether the last write left bytes behind. It costs a system call only if a thread sleeps. */
    void setFull(boolean now) {
      if (full != now) {
        full = now;
        if (now && sleeperInterest != Interest.READ_AND_WRITE) {
          noteChange();
        }
      }
    }

    void close() {
      closed = true;
      inPoller.cancel();
      socket.close();
      if (inSleeper == null) {
        changed.remove(this);
      } else {
        noteChange();
      }
    }

    private void noteChange() {
      if (!listed) {
        listed = true;
        changed.add(this);
      }
      wakeupIfArmed();
    }

    private void updateSleeper() throws IOException {
      if (closed) {
        requireNonNull(inSleeper).cancel();
        sleeperInterest = Interest.NOTHING;
        return;
      }
      if (inSleeper == null) {
        inSleeper =
            register(
                sleeper,
                socket,
                event -> {
                  if (sockets.isWritable(event)) {
                    full = false;
                  }
                });
      }
      Interest wanted = full ? Interest.READ_AND_WRITE : interest;
      if (wanted != sleeperInterest) {
        inSleeper.submit(sockets.ops(wanted));
        sleeperInterest = wanted;
      }
    }
  }

  private final class Blocking implements IoHandlerContext {
    private final boolean allowed;

    Blocking(boolean allowed) {
      this.allowed = allowed;
    }

    @Override
    public boolean canBlock() {
      return allowed && !woken;
    }

    @Override
    public long delayNanos(long nowNanos) {
      long deadline = deadlineNanos;
      return deadline == NO_DEADLINE ? LONGEST_SLEEP_NANOS : Math.max(0, deadline - nowNanos);
    }

    @Override
    public long deadlineNanos() {
      return deadlineNanos;
    }
  }

  /** A handler with no thread of its own runs its tasks in place, and takes every wake-up. */
  private static final class AnyThread implements ThreadAwareExecutor {
    @Override
    public boolean isExecutorThread(Thread thread) {
      return false;
    }

    @Override
    public void execute(Runnable task) {
      task.run();
    }
  }
}

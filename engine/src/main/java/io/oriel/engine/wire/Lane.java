package io.oriel.engine.wire;

import static java.util.Objects.requireNonNull;

import io.oriel.OrielException;
import io.oriel.spi.Link;
import io.oriel.spi.ServiceThreads;
import io.oriel.spi.Statistic;
import io.oriel.spi.Transport;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One transport as the engine drives it. Callers poll it while they wait. Its progress thread
 * stands by while they do, and otherwise blocks in the transport, so a rank that computes still
 * serves.
 */
public final class Lane {
  /** The longest that a lane goes unserved, or holds packed frames, after a caller leaves. */
  private static final long STANDBY_NANOS = 1_000_000;

  private static final Logger LOG = LoggerFactory.getLogger(Lane.class);

  /** Work that cannot wait for room or completion, and so is retried by each poll. */
  public interface Chore {
    /** Returns whether it got any further. */
    boolean advance();

    boolean isDone();
  }

  private final String name;
  private final Transport transport;
  private final int rank;
  private final Progress progress;
  private final FrameHandler handler;
  private final Lane[] alone = {this};
  private final @Nullable Channel[] channels;
  private final ArrayDeque<Channel> unsent = new ArrayDeque<>();
  private final ArrayDeque<Chore> chores = new ArrayDeque<>();
  private final IntConsumer receiver = this::receive;
  private final Thread thread;

  private @Nullable Pipe toSelf;
  private boolean moved;
  private boolean blocked;
  private int sleepers;
  private int pollingPeer;
  private volatile long stalls;

  /** Set by callers, and cleared by the progress thread on each standby tick. */
  private volatile boolean attended;

  public Lane(
      String name,
      Transport transport,
      int rank,
      int size,
      Progress progress,
      FrameHandler handler) {
    this.name = name;
    this.transport = transport;
    this.rank = rank;
    this.progress = progress;
    this.handler = handler;
    this.channels = new Channel[size];
    this.thread = ServiceThreads.named("oriel-" + name).unstarted(this::serve);
  }

  public String name() {
    return name;
  }

  public Transport transport() {
    return transport;
  }

  /** This lane as the argument of a wait. */
  public Lane[] alone() {
    return alone;
  }

  public boolean reaches(int peer) {
    return peer == rank || transport.reaches(peer);
  }

  public Channel channel(int peer) {
    Channel channel = channels[peer];
    return channel != null ? channel : open(peer);
  }

  /** A caller is at work here, and will poll soon. */
  public void touch() {
    if (!attended) {
      attended = true;
      if (blocked) {
        blocked = false;
        transport.wakeup();
      }
    }
  }

  public void add(Chore chore) {
    chores.add(chore);
    touchUnlessServing();
  }

  /** Counts a caller that had to wait for room or credit. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock; volatile for observers.
  public void stalled() {
    stalls++;
  }

  /** Any thread. */
  public List<Statistic> statistics() {
    Map<String, String> labels = Map.of("transport", name);
    return List.of(
        new Statistic(
            "engine.stalls", "Calls that waited for room or credit", labels, true, () -> stalls),
        new Statistic(
            "engine.unsent.peers", "Peers with frames still to send", labels, false, unsent::size));
  }

  public void start() {
    thread.start();
  }

  /** Without the lock, once the job has ended. */
  public void stop() {
    transport.wakeup();
    transport.endStandBy(thread);
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  int rank() {
    return rank;
  }

  Progress progress() {
    return progress;
  }

  void hasUnsent(Channel channel) {
    unsent.add(channel);
    touchUnlessServing();
  }

  /** Sends, receives and answers once. Whatever goes wrong in here fails the job. */
  boolean poll() {
    moved = false;
    pollingPeer = rank;
    try {
      sendUnsent();
      if (toSelf != null && !toSelf.isEmpty()) {
        receive(rank);
      }
      boolean completed = transport.poll(receiver);
      moved |= completed;
      if (!chores.isEmpty()) {
        runChores();
      }
      if (moved) {
        sendUnsent();
        progress.changed();
      }
    } catch (RuntimeException | Error e) {
      fail(e);
      return true;
    }
    return moved;
  }

  void fail(Throwable cause) {
    if (cause instanceof MalformedFrameException) {
      progress.job().fail(pollingPeer, "it sent a malformed frame: " + cause.getMessage());
    } else if (cause instanceof OrielException) {
      progress.job().fail(rank, requireNonNull(cause.getMessage()));
    } else if (cause instanceof IllegalStateException) {
      progress
          .job()
          .fail(rank, "it closed an arena that an unfinished operation was using (" + cause + ")");
    } else {
      LOG.error("progress on {} failed", name, cause);
      progress.job().fail(rank, "its progress on " + name + " threw " + cause);
    }
  }

  void sleeperArrived() {
    sleepers++;
    attended = false;
    transport.endStandBy(thread);
  }

  void sleeperLeft() {
    sleepers--;
  }

  private void touchUnlessServing() {
    if (blocked) {
      touch();
    }
  }

  private Channel open(int peer) {
    Link link;
    if (peer == rank) {
      toSelf = new Pipe();
      link = toSelf;
    } else {
      link = transport.link(peer);
    }
    Channel channel = new Channel(this, peer, link, handler);
    channels[peer] = channel;
    return channel;
  }

  private void receive(int peer) {
    pollingPeer = peer;
    boolean received = channel(peer).receive();
    moved |= received;
  }

  private void sendUnsent() {
    for (int waiting = unsent.size(); waiting > 0; waiting--) {
      boolean sent = unsent.remove().sendListed();
      moved |= sent;
    }
  }

  private void runChores() {
    for (int waiting = chores.size(); waiting > 0; waiting--) {
      Chore chore = chores.remove();
      boolean advanced = chore.advance();
      moved |= advanced;
      if (!chore.isDone()) {
        chores.add(chore);
      }
    }
  }

  private void serve() {
    try {
      while (progress.job().isRunning()) {
        if (attended) {
          standBy();
        } else if (pollAndArm()) {
          transport.await();
        }
      }
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private void standBy() {
    attended = false;
    transport.standBy(STANDBY_NANOS);
    if (attended && progress.lock().tryLock()) {
      try {
        if (progress.job().isRunning()) {
          poll();
        }
      } finally {
        progress.exit();
      }
    }
  }

  /** Returns whether to block. */
  private boolean pollAndArm() {
    progress.lock().lock();
    try {
      blocked = false;
      if (attended || !progress.job().isRunning()) {
        return false;
      }
      if (poll()) {
        // The sleepers that this woke take over, or hand the lane back.
        attended = sleepers > 0 && progress.wakesAll();
        progress.lock().share();
        return false;
      }
      blocked = transport.arm();
      return blocked;
    } finally {
      progress.exit();
    }
  }
}

package io.oriel.engine.rma;

import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.IdlePolicy;

/**
 * What a window's ranks tell each other: fences, posts and completes, and that they have closed.
 */
public final class Signals {
  private final Peers peers;
  private final Runnable release;

  /** By round of the dissemination barrier. A peer can be at most one fence ahead. */
  private final int[] fenceArrivals = new int[Integer.SIZE];

  /** By target, so that each start pairs with its own targets' posts. */
  private final int[] posts;

  private int completes;

  /** This rank and its children in a binary tree, less those that have closed. */
  private int stillOpen;

  private boolean released;

  /** The action runs once every rank has closed. */
  public Signals(Peers peers, Runnable release) {
    this.peers = peers;
    this.release = release;
    this.posts = new int[peers.size()];
    this.stillOpen = 1 + Math.clamp(peers.size() - firstChild(), 0, 2);
  }

  public void barrier() {
    for (int round = 0; 1L << round < peers.size(); round++) {
      send(FrameType.FENCE, (peers.rank() + (1 << round)) % peers.size(), round);
      for (long idle = IdlePolicy.BUSY; fenceArrivals[round] == 0; ) {
        idle = peers.step(idle);
      }
      fenceArrivals[round]--;
    }
  }

  public void post(int origin) {
    send(FrameType.POST, origin, 0);
  }

  public void awaitPost(int target) {
    for (long idle = IdlePolicy.BUSY; posts[target] == 0; ) {
      idle = peers.step(idle);
    }
    posts[target]--;
  }

  public void complete(int target) {
    send(FrameType.COMPLETE, target, 0);
  }

  /** Consumes this many completes, if they are all here. */
  public boolean takeCompletes(int count, boolean wait) {
    if (completes < count && !wait) {
      peers.progress().drive(peers.lane().alone());
    }
    for (long idle = IdlePolicy.BUSY; completes < count && wait; ) {
      idle = peers.step(idle);
    }
    if (completes < count) {
      return false;
    }
    completes -= count;
    return true;
  }

  /** This rank has completed its work, and will do no more. Does not wait. */
  public void close() {
    oneClosed();
    peers.progress().drive(peers.lane().alone());
  }

  public void awaitRelease() {
    peers.progress().await(peers.lane().alone(), () -> released);
  }

  void handle(int sender, Frame frame) {
    switch (frame.type()) {
      case FENCE -> fenceArrivals[(int) frame.offset() & (Integer.SIZE - 1)]++;
      case POST -> posts[sender]++;
      case COMPLETE -> completes++;
      case CLOSED -> oneClosed();
      case RELEASE -> releaseSubtree();
      default -> frame.require(false, "not a signal");
    }
  }

  private void oneClosed() {
    if (--stillOpen > 0) {
      return;
    }
    if (peers.rank() == 0) {
      releaseSubtree();
    } else {
      postTo(FrameType.CLOSED, (peers.rank() - 1) / 2);
    }
  }

  private void releaseSubtree() {
    for (long child = firstChild(); child < Math.min(firstChild() + 2, peers.size()); child++) {
      postTo(FrameType.RELEASE, (int) child);
    }
    released = true;
    release.run();
  }

  private long firstChild() {
    return 2L * peers.rank() + 1;
  }

  private void postTo(FrameType type, int peer) {
    peers.channel(peer).post(type.plain(), peers.id(peer), peers.rank(), 0);
  }

  private void send(FrameType type, int peer, long offset) {
    Channel channel = peers.channel(peer);
    channel.reserve(0, 0);
    channel.append(type.plain(), 0, peers.id(peer), peers.rank(), offset, 0);
    channel.push();
  }
}

package io.oriel.engine.rma;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.Wait;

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

  private final Runnable askAboutFence = this::askAboutFence;

  private long fences;
  private int awaitedInFence;
  private int completes;
  private boolean closed;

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
    fences++;
    for (int round = 0; 1L << round < peers.size(); round++) {
      send(FrameType.FENCE, (peers.rank() + (1 << round)) % peers.size(), round);
      awaitedInFence = Math.floorMod(peers.rank() - (1 << round), peers.size());
      if (fenceArrivals[round] == 0) {
        Wait wait = peers.waitFor("a fence", awaitedInFence).reminding(askAboutFence);
        do {
          wait.step();
        } while (fenceArrivals[round] == 0);
      }
      fenceArrivals[round]--;
    }
  }

  public void post(int origin) {
    send(FrameType.POST, origin, 0);
  }

  public void awaitPost(int target) {
    if (posts[target] == 0) {
      Wait wait = peers.waitFor("a post", target);
      do {
        wait.step();
      } while (posts[target] == 0);
    }
    posts[target]--;
  }

  public void complete(int target) {
    send(FrameType.COMPLETE, target, 0);
  }

  /** Consumes this many completes, if they are all here. */
  public boolean takeCompletes(int count, boolean blocking) {
    if (completes < count && !blocking) {
      peers.progress().drive(peers.lane().alone());
    } else if (completes < count) {
      Wait wait = peers.waitFor("a complete", Wait.ANY_PEER);
      do {
        wait.step();
      } while (completes < count);
    }
    if (completes < count) {
      return false;
    }
    completes -= count;
    return true;
  }

  /** This rank has completed its work, and will do no more. Does not wait. */
  public void close() {
    closed = true;
    oneClosed();
    peers.progress().drive(peers.lane().alone());
  }

  public void awaitRelease() {
    peers.waitFor("the closing", Wait.ANY_PEER).until(() -> released);
  }

  void handle(int sender, Frame frame) {
    switch (frame.type()) {
      case FENCE -> fenceArrivals[(int) frame.offset() & (Integer.SIZE - 1)]++;
      case IN_FENCE -> checkFence(sender, frame.offset());
      case POST -> posts[sender]++;
      case COMPLETE -> completes++;
      case CLOSED -> oneClosed();
      case RELEASE -> releaseSubtree();
      default -> frame.require(false, "not a signal");
    }
  }

  private void askAboutFence() {
    Channel channel = peers.channel(awaitedInFence);
    channel.post(FrameType.IN_FENCE.plain(), peers.id(awaitedInFence), peers.rank(), fences);
  }

  /** Asked only after a second's wait, so a rank that closed because it threw has said so first. */
  private void checkFence(int sender, long theirFences) {
    if (closed && fences < theirFences) {
      throw new OrielException(
          ErrorClass.NOT_SAME,
          "it closed %s while rank %d called fence"
              .formatted(peers.subject(), peers.group().worldRank(sender)));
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

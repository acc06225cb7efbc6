package io.oriel.engine.rma;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.Inquiry;
import io.oriel.engine.wire.Wait;

/**
 * What a window's ranks tell each other: fences, posts and completes, and that they have closed.
 */
public final class Signals {
  private final Peers peers;
  private final Tallies tallies;
  private final Runnable release;

  private final Inquiry inFence = new WindowInquiry(FrameType.IN_FENCE, "fence");
  private final Inquiry inFree = new WindowInquiry(FrameType.IN_FREE, "free");

  private long fences;
  private boolean closed;

  /** This rank and its children in a binary tree, less those that have closed. */
  private int stillOpen;

  private boolean firstChildClosed;
  private boolean released;

  /** The action runs once every rank has closed. */
  public Signals(Peers peers, Tallies tallies, Runnable release) {
    this.peers = peers;
    this.release = release;
    this.tallies = tallies;
    this.stillOpen = 1 + Math.clamp(peers.size() - firstChild(), 0, 2);
  }

  /** A dissemination barrier. */
  public void barrier() {
    fences++;
    for (int round = 0; round < Tallies.rounds(peers.size()); round++) {
      tallies.raise((peers.rank() + (1 << round)) % peers.size(), Tallies.ofRound(round));
      int awaited = Math.floorMod(peers.rank() - (1 << round), peers.size());
      tallies.take(Tallies.ofRound(round), 1, "a fence", awaited, inFence);
    }
  }

  public void post(int origin) {
    tallies.raise(origin, tallies.ofPosts(peers.rank()));
  }

  public void awaitPost(int target) {
    tallies.take(tallies.ofPosts(target), 1, "a post", target, null);
  }

  public void complete(int target) {
    tallies.raise(target, Tallies.COMPLETES);
  }

  /** Consumes this many completes, if they are all here. */
  public boolean takeCompletes(int count, boolean blocking) {
    if (tallies.tryTake(Tallies.COMPLETES, count)) {
      return true;
    }
    if (blocking) {
      tallies.take(Tallies.COMPLETES, count, "a complete", Wait.ANY_PEER, null);
      return true;
    }
    peers.progress().drive(peers.lane().alone());
    return tallies.tryTake(Tallies.COMPLETES, count);
  }

  /** This rank has completed its work, and will do no more. Does not wait. */
  public void close() {
    closed = true;
    oneClosed();
    peers.progress().drive(peers.lane().alone());
  }

  public void awaitRelease() {
    peers.waitFor("the closing", Wait.ANY_PEER).inquiring(inFree).until(() -> released);
  }

  void handle(int sender, Frame frame) {
    switch (frame.type()) {
      case SIGNAL -> tallies.onSignal(sender, frame);
      case IN_FENCE -> checkFence(sender, frame);
      case IN_FREE -> checkFree(sender, frame);
      case CLOSED -> {
        firstChildClosed |= sender == firstChild();
        oneClosed();
      }
      case RELEASE -> releaseSubtree();
      default -> frame.require(false, "not a signal");
    }
  }

  /** Asked only after a second's wait, so a rank that closed because it threw has said so first. */
  private void checkFence(int sender, Frame frame) {
    if (fences == frame.offset()) {
      peers.progress().standoff().sharedWith(inFence, frame.detail());
    }
    if (fences >= frame.offset()) {
      return;
    }
    if (closed) {
      throw new OrielException(
          ErrorClass.NOT_SAME,
          "it closed %s while rank %d called fence"
              .formatted(peers.subject(), peers.group().worldRank(sender)));
    }
    missedBy(sender, inFence, frame);
  }

  private void checkFree(int sender, Frame frame) {
    if (closed) {
      peers.progress().standoff().sharedWith(inFree, frame.detail());
    } else {
      missedBy(sender, inFree, frame);
    }
  }

  /** This rank while a call is still inside, then each child in turn, and then its parent. */
  private int awaitedInClosing() {
    if (!closed) {
      return peers.rank();
    }
    return stillOpen == 0
        ? (peers.rank() - 1) / 2
        : (int) firstChild() + (firstChildClosed ? 1 : 0);
  }

  private void missedBy(int sender, Inquiry theirs, Frame frame) {
    int peer = peers.group().worldRank(sender);
    peers.progress().standoff().missedBy(peer, theirs.call(), frame.detail());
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

  private final class WindowInquiry implements Inquiry {
    private final FrameType type;
    private final String method;

    WindowInquiry(FrameType type, String method) {
      this.type = type;
      this.method = method;
    }

    @Override
    public String call() {
      return method + " on " + peers.subject();
    }

    @Override
    public Object key() {
      return this;
    }

    @Override
    public void ask(int worldRank, int detail) {
      int peer =
          type == FrameType.IN_FREE ? awaitedInClosing() : peers.group().rankOfWorldRank(worldRank);
      if (peer != peers.rank()) {
        peers.channel(peer).post(type.with(detail), peers.id(peer), peers.rank(), fences);
      }
    }
  }
}

package io.oriel.engine.rma;

import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.Inquiry;
import io.oriel.engine.wire.Wait;
import org.jspecify.annotations.Nullable;

/**
 * The counts that a window's ranks raise at each other: of completes, of arrivals in each round of
 * a fence, and of each target's posts. Here they travel as frames. Counts wrap. Under the lock.
 */
public class Tallies {
  static final int COMPLETES = 0;

  private static final int FIRST_ROUND = 1;

  final Peers peers;

  private final int[] raised;
  private final int[] taken;

  public Tallies(Peers peers) {
    this.peers = peers;
    this.raised = new int[count(peers.size())];
    this.taken = new int[raised.length];
  }

  static int count(int ranks) {
    return FIRST_ROUND + rounds(ranks) + ranks;
  }

  /** Of a dissemination barrier. */
  static int rounds(int ranks) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(ranks - 1);
  }

  static int ofRound(int round) {
    return FIRST_ROUND + round;
  }

  final int ofPosts(int target) {
    return FIRST_ROUND + rounds(peers.size()) + target;
  }

  void raise(int peer, int tally) {
    Channel channel = peers.channel(peer);
    channel.reserve(0, 0);
    channel.send(FrameType.SIGNAL.plain(), 0, peers.id(peer), peers.rank(), tally, 0);
  }

  /** Consumes this many, if they are all here. */
  final boolean tryTake(int tally, int amount) {
    boolean here = raised(tally) - taken[tally] >= amount;
    if (here) {
      taken[tally] += amount;
    }
    return here;
  }

  /** Waits for this many, and consumes them. See {@link Wait#inquiring} for the inquiry. */
  void take(int tally, int amount, String what, int peer, @Nullable Inquiry inquiry) {
    if (!tryTake(tally, amount)) {
      Wait wait = peers.waitFor(what, peer).inquiring(inquiry);
      do {
        wait.step();
      } while (!tryTake(tally, amount));
    }
  }

  int raised(int tally) {
    return raised[tally];
  }

  final void onSignal(int sender, Frame frame) {
    long tally = frame.offset();
    frame.require(
        (tally >= 0 && tally < ofPosts(0)) || tally == ofPosts(sender),
        "not a count that the sender may raise");
    raised[(int) tally]++;
  }
}

package io.oriel.engine.rma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.engine.wire.Inquiry;
import io.oriel.engine.wire.Wait;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Counts in mapped memory, so that a signal moves one cache line. Memory wakes nobody, so a rank
 * that has a sleeper is sent the frame as well.
 *
 * <p>No wake-up is lost, because each side writes before it reads, all with volatile order: the
 * sleeper counts itself and then looks at the tally, and a peer does the reverse.
 */
public final class MappedTallies extends Tallies {
  private static final VarHandle WORD = JAVA_LONG.varHandle();
  private static final long SLEEPERS = 0;

  private final MemorySegment[] words;
  private final MemorySegment own;

  /** Each rank's words are zeroed at first. */
  public MappedTallies(Peers peers, MemorySegment[] words) {
    super(peers);
    this.words = words;
    this.own = words[peers.rank()];
  }

  /** The size of a rank's words. */
  public static long bytes(int ranks) {
    return offset(count(ranks));
  }

  @Override
  void raise(int peer, int tally) {
    long _ = (long) WORD.getAndAdd(words[peer], offset(tally), 1L);
    if ((long) WORD.getVolatile(words[peer], SLEEPERS) != 0) {
      super.raise(peer, tally);
    }
  }

  @Override
  void take(int tally, int amount, String what, int peer, @Nullable Inquiry inquiry) {
    for (int spins = peers.progress().policy().briefSpins(); spins > 0; spins--) {
      if (tryTake(tally, amount)) {
        return;
      }
      Thread.onSpinWait();
    }
    takeSlowly(tally, amount, peers.waitFor(what, peer).inquiring(inquiry));
  }

  @Override
  int raised(int tally) {
    return (int) (long) WORD.getVolatile(own, offset(tally));
  }

  /** A step throws only once the job has ended, when the memory may be gone. */
  private void takeSlowly(int tally, int amount, Wait wait) {
    do {
      if (tryTake(tally, amount)) {
        return;
      }
    } while (wait.stepAwake());
    long _ = (long) WORD.getAndAdd(own, SLEEPERS, 1L);
    while (!tryTake(tally, amount)) {
      wait.step();
    }
    long _ = (long) WORD.getAndAdd(own, SLEEPERS, -1L);
  }

  private static long offset(int tally) {
    return (1L + tally) * Long.BYTES;
  }
}

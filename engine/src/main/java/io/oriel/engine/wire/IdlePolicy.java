package io.oriel.engine.wire;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * How a thread waits: it spins, then yields, then sleeps. A wait's whole state is one long, so
 * waiting allocates nothing: {@link #BUSY} after any progress, then a count of spins, then the time
 * at which the count ran out. Safe from any thread.
 */
public final class IdlePolicy {
  static final long BUSY = 0;

  /** The state of a wait that should sleep at once. */
  static final long DROWSY = -1;

  private static final long COUNTED_SPINS = 64;
  private static final int BRIEF_SPINS = 64;
  private static final int YIELDS_PER_NAP = 64;
  private static final long SHORTEST_NAP_NANOS = 50_000;
  private static final long LONGEST_NAP_NANOS = 5_000_000;

  /** What to do next. */
  enum Phase {
    SPIN,
    YIELD,
    SLEEP
  }

  private final long clockOrigin = System.nanoTime() - COUNTED_SPINS - 1;
  private final boolean crowded;
  private final long spinNanos;
  private final long yieldNanos;

  /** With more ranks than cores, spinning only delays the rank that is waited for. */
  public IdlePolicy(int ranksOnHost, int cores) {
    crowded = ranksOnHost > cores;
    spinNanos = crowded ? 0 : 5_000;
    yieldNanos = crowded ? 500_000 : 2_000_000;
  }

  /** How often to look at a word in memory before a wait is worth beginning. */
  public int briefSpins() {
    return crowded ? 0 : BRIEF_SPINS;
  }

  /** The state after one more fruitless poll. */
  long next(long state) {
    if (state == DROWSY || state > COUNTED_SPINS) {
      return state;
    }
    return state < COUNTED_SPINS && !crowded ? state + 1 : clock();
  }

  Phase phase(long state) {
    if (state == DROWSY) {
      return Phase.SLEEP;
    }
    if (state <= COUNTED_SPINS) {
      return Phase.SPIN;
    }
    long waited = clock() - state;
    return waited < spinNanos ? Phase.SPIN : waited < yieldNanos ? Phase.YIELD : Phase.SLEEP;
  }

  /** How long to sleep between polls of memory, whose changes wake nobody. */
  long napNanos(long state) {
    return Math.clamp((clock() - state) / 64, SHORTEST_NAP_NANOS, LONGEST_NAP_NANOS);
  }

  /** After a user's poll that found nothing, which is probably one turn of a loop. */
  public void missed() {
    boolean virtual = Thread.currentThread().isVirtual();
    if (virtual && ThreadLocalRandom.current().nextInt(YIELDS_PER_NAP) == 0) {
      // A carrier may pick yielding threads for ever, while others wait in another of its queues.
      sleep(SHORTEST_NAP_NANOS);
    } else if (crowded || virtual) {
      yieldCore();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the scheduler taking the hint.
  static void yieldCore() {
    Thread.yield();
  }

  /** Parks, whatever the interrupt flag, which it keeps. It may return early. */
  static void sleep(long nanos) {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private long clock() {
    return System.nanoTime() - clockOrigin;
  }
}

package io.oriel.engine.wire;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Finds two ranks that each wait in a collective call which the other has not entered, as in a
 * fence and a barrier. Each window and communicator has its own order of calls, so another thread
 * could still end such a wait. Only ranks that show no sign of one are judged, and only after a
 * long time. Under the lock.
 */
public final class Standoff {
  // The details of an inquiry. The last adds that the sender has not entered the receiver's call.
  private static final int WAITING = 0;
  private static final int STUCK = 1;
  private static final int BOTH_STUCK = 2;

  private record Absence(int missedBy, String fromCall, int detail) {}

  private final int rank;
  private final JobState job;
  private final long patienceSeconds;
  private volatile @Nullable Thread program;
  private volatile boolean threaded;
  private @Nullable Absence absence;

  /** The JDK asks this for a value whenever the program's thread makes another. */
  @SuppressWarnings("ThreadLocalUsage") // One for each rank; it holds nothing.
  private final ThreadLocal<Boolean> lineage =
      new InheritableThreadLocal<>() {
        @Override
        protected Boolean childValue(Boolean parent) {
          threaded = true;
          return parent;
        }
      };

  Standoff(int rank, JobState job, Duration patience) {
    this.rank = rank;
    this.job = job;
    this.patienceSeconds = patience.toSeconds();
  }

  /** The current thread is the program's. Without the lock. */
  public synchronized void programRuns() {
    if (program == null) {
      program = Thread.currentThread();
      lineage.set(true);
    }
    threadWaits();
  }

  /** A peer has asked about a call that this rank has not entered. */
  public void missedBy(int peer, String call, int detail) {
    if (detail > (absence == null ? WAITING : absence.detail)) {
      absence = new Absence(peer, call, detail);
    }
  }

  /** Any thread. */
  void threadWaits() {
    Thread first = program;
    if (!Thread.currentThread().equals(first) && first != null && !threaded) {
      threaded = true;
    }
  }

  /** Once for each second of a wait, so an absence is never older than the wait's last second. */
  void review(Inquiry own, int awaited, int seconds) {
    Absence latest = absence;
    absence = null;
    boolean stuck = seconds >= patienceSeconds && !threaded;
    if (stuck && latest != null) {
      if (latest.detail == BOTH_STUCK) {
        throw fail(own, latest);
      }
      own.ask(latest.missedBy, BOTH_STUCK);
    }
    if (awaited != Wait.ANY_PEER) {
      own.ask(awaited, stuck ? STUCK : WAITING);
    }
  }

  private OrielException fail(Inquiry own, Absence theirs) {
    String problem =
        ("rank %d called %s while rank %d called %s, and neither has made the other's call;"
                + " collective calls need one order across all windows and communicators")
            .formatted(rank, own.call(), theirs.missedBy, theirs.fromCall);
    job.fail(rank, problem);
    return new OrielException(ErrorClass.NOT_SAME, problem);
  }
}

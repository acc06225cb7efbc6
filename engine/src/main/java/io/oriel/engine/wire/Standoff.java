package io.oriel.engine.wire;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds ranks that wait for each other in different collective calls, as in a fence and a barrier.
 * A stuck rank that a peer misses sends a probe to the rank that it waits for, and stuck ranks pass
 * it on. If it comes back from a call that its origin has not entered, none of them can go on.
 *
 * <p>Each window and communicator has its own order of calls, so another thread could still make
 * the missing one. A rank that has any is never stuck. Under the lock.
 */
public final class Standoff {
  /** An inquiry's detail is this, or one more than the rank whose probe it carries. */
  private static final int NO_PROBE = 0;

  /** A wait this old had begun before anything that is noted below arrived. */
  private static final int STUCK_SECONDS = 2;

  /** The start of the names of Oriel's threads or their group, and of the JDK's that only serve. */
  private static final String BYSTANDER = "(oriel-|Common-Cleaner|Cleaner-|DestroyJavaVM).*";

  private static final int NOBODY = -1;

  private final int rank;
  private final JobState job;

  // What has arrived since the last review. Probes from within a call count only in that call.
  private final BitSet probes = new BitSet();
  private final BitSet probesWithin = new BitSet();
  private @Nullable Object sharedCall;
  private int missedBy = NOBODY;
  private @Nullable String closerOfCircle;

  Standoff(int rank, JobState job) {
    this.rank = rank;
    this.job = job;
  }

  /** A peer has asked about a call that this rank has not entered. */
  public void missedBy(int peer, String call, int detail) {
    missedBy = peer;
    if (detail == rank + 1) {
      closerOfCircle = "rank " + peer + " called " + call;
    } else if (detail != NO_PROBE) {
      probes.set(detail - 1);
    }
  }

  /** A peer has asked about the last call that this rank entered, and may have left. */
  @SuppressWarnings("ReferenceEquality") // Calls on two communicators may be equal.
  public void sharedWith(Object key, int detail) {
    if (key != sharedCall) {
      sharedCall = key;
      probesWithin.clear();
    }
    if (detail != NO_PROBE && detail != rank + 1) {
      probesWithin.set(detail - 1);
    }
  }

  /** Once for each second of a wait. */
  @SuppressWarnings("ReferenceEquality") // As above.
  void review(Inquiry own, int awaited, int seconds) {
    if (awaited != Wait.ANY_PEER) {
      own.ask(awaited, NO_PROBE);
    }
    if (own.key() == sharedCall) {
      probes.or(probesWithin);
    }
    if (missedBy != NOBODY) {
      probes.set(rank);
    }
    if (seconds >= STUCK_SECONDS && !probes.isEmpty() && isOnlyThread()) {
      if (closerOfCircle != null) {
        throw fail(own, closerOfCircle);
      }
      probes.stream().forEach(origin -> pass(own, awaited, origin));
    }
    probes.clear();
    probesWithin.clear();
    missedBy = NOBODY;
    closerOfCircle = null;
  }

  /** A call that waits for all its ranks tries the one that would close the circle soonest. */
  private void pass(Inquiry own, int awaited, int origin) {
    int soonest = origin == rank ? missedBy : origin;
    own.ask(awaited == Wait.ANY_PEER ? soonest : awaited, origin + 1);
  }

  /**
   * Virtual threads are not listed, but the JDK keeps a platform thread once there has been one.
   */
  private static boolean isOnlyThread() {
    Thread self = Thread.currentThread();
    ThreadGroup root = requireNonNull(self.getThreadGroup());
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] live = new Thread[2 * root.activeCount()];
    int count = root.enumerate(live);
    return count < live.length
        && Arrays.stream(live, 0, count).allMatch(each -> each.equals(self) || isBystander(each));
  }

  private static boolean isBystander(Thread thread) {
    ThreadGroup group = thread.getThreadGroup();
    return group == null
        || group.getParent() == null
        || group.getName().matches(BYSTANDER)
        || thread.getName().matches(BYSTANDER);
  }

  private OrielException fail(Inquiry own, String other) {
    String problem =
        ("rank %d called %s while %s, and they wait for each other;"
                + " collective calls need one order across all windows and communicators")
            .formatted(rank, own.call(), other);
    job.fail(rank, problem);
    return new OrielException(ErrorClass.NOT_SAME, problem);
  }
}

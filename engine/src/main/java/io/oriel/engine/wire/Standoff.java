package io.oriel.engine.wire;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.ServiceThreads;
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

  /** The group and name of the JDK's threads that only serve, besides those of its root group. */
  private static final String JDK_SERVICES =
      "InnocuousThreadGroup/(Common-Cleaner|Cleaner-\\d+)|main/(DestroyJavaVM|JFR [A-Z].*)";

  private final int rank;
  private final JobState job;

  // What has arrived since the last review. Probes from within a call count only in that call.
  private final BitSet probes = new BitSet();
  private final BitSet probesWithin = new BitSet();
  private @Nullable Object sharedCall;
  private boolean missed;
  private @Nullable String closerOfCircle;

  Standoff(int rank, JobState job) {
    this.rank = rank;
    this.job = job;
  }

  /** A peer has asked about a call that this rank has not entered. */
  public void missedBy(int peer, String call, int detail) {
    missed = true;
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
    own.ask(awaited, NO_PROBE);
    if (own.key() == sharedCall) {
      probes.or(probesWithin);
    }
    if (missed) {
      probes.set(rank);
    }
    if (seconds >= STUCK_SECONDS && !probes.isEmpty() && isOnlyThread()) {
      if (closerOfCircle != null) {
        throw fail(own, closerOfCircle);
      }
      probes.stream().forEach(origin -> own.ask(awaited, origin + 1));
    }
    probes.clear();
    probesWithin.clear();
    missed = false;
    closerOfCircle = null;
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
        || ServiceThreads.includes(group)
        || (group.getName() + "/" + thread.getName()).matches(JDK_SERVICES);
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

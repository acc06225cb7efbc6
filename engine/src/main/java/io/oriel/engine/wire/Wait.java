package io.oriel.engine.wire;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.ServiceThreads;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One thread's wait. The object is the thread's own and is reused, so waiting allocates nothing:
 *
 * <pre>{@code
 * if (!done()) {
 *   Wait wait = progress.waitFor(lanes, "an answer", subject, peer);
 *   do {
 *     wait.step();
 *   } while (!done());
 * }
 * }</pre>
 *
 * <p>A step may release the lock, and throws once the job has ended. Nothing is polled after that,
 * so memory lent to an abandoned call is never touched again.
 */
public final class Wait {
  /** As a peer: no rank in particular. */
  public static final int ANY_PEER = -1;

  private static final Logger LOG = LoggerFactory.getLogger(Wait.class);
  private static final ThreadLocal<Wait> FOR_LANES = ThreadLocal.withInitial(Wait::new);
  private static final ThreadLocal<Wait> FOR_MEMORY = ThreadLocal.withInitial(Wait::new);
  private static final Lane[] NO_LANES = {};
  private static final long REVIEW_NANOS = 1_000_000_000;
  private static final int STEPS_PER_REVIEW = 1024;

  private @Nullable Progress progress;
  private Lane[] lanes = NO_LANES;
  private String what = "";
  private String subject = "";
  private int peer;
  private @Nullable BooleanSupplier done;
  private @Nullable Inquiry inquiry;
  private int reviews;
  private long idle;
  private int steps;
  private boolean timed;
  private boolean logged;
  private long began;
  private long reviewed;

  private Wait() {}

  static Wait onLanes(Progress progress, Lane[] lanes, String what, String subject, int peer) {
    return FOR_LANES.get().begin(progress, lanes, what, subject, peer);
  }

  /** A second object, since each poll of remote memory is itself a wait on a lane. */
  static Wait onMemory(Progress progress, String what, String subject, int peer) {
    return FOR_MEMORY.get().begin(progress, NO_LANES, what, subject, peer);
  }

  /** Lets go of the job that this thread last waited in. */
  public static void forget() {
    FOR_LANES.remove();
    FOR_MEMORY.remove();
  }

  /** Makes this a collective call's wait, which asks after its peer about once a second. */
  public Wait inquiring(@Nullable Inquiry how) {
    inquiry = how;
    return this;
  }

  /** Other threads may test the condition too, under the lock, to see whom to wake. */
  public void until(BooleanSupplier condition) {
    done = condition;
    try {
      while (!condition.getAsBoolean()) {
        step();
      }
    } finally {
      done = null;
      inquiry = null;
    }
  }

  /** Polls the lanes, and idles if nothing moved. Test the condition before each step. */
  public void step() {
    if (!stepAwake()) {
      review();
      idle = requireNonNull(progress).sleep(lanes, done, REVIEW_NANOS);
    }
  }

  /** As {@link #step}, but returns false where that would sleep. */
  public boolean stepAwake() {
    Progress engine = requireNonNull(progress);
    if (engine.drive(lanes)) {
      idle = IdlePolicy.BUSY;
      engine.share();
    } else {
      idle = engine.policy().next(idle);
      switch (engine.policy().phase(idle)) {
        case SPIN -> engine.share();
        case YIELD -> engine.yieldUnlocked();
        case SLEEP -> {
          return false;
        }
      }
    }
    count();
    return true;
  }

  /** Idles between polls of a word in memory, without the lock. Progress threads serve. */
  public void pause() {
    Progress engine = requireNonNull(progress);
    engine.job().checkRunning();
    idle = engine.policy().next(idle);
    switch (engine.policy().phase(idle)) {
      case SPIN -> Thread.onSpinWait();
      case YIELD -> IdlePolicy.yieldCore();
      case SLEEP -> {
        review();
        IdlePolicy.sleep(engine.policy().napNanos(idle));
      }
    }
    count();
  }

  /** As {@link #pause}, for a caller that holds the lock. */
  public void pauseLocked() {
    Progress engine = requireNonNull(progress);
    engine.exit();
    try {
      pause();
    } finally {
      engine.lock().lock();
    }
    engine.job().checkRunning();
  }

  /** What is waited for has come nearer, so stay awake. */
  public void advanced() {
    idle = IdlePolicy.BUSY;
  }

  /** Whether the last step found nothing to do. */
  boolean isIdle() {
    return idle != IdlePolicy.BUSY;
  }

  private Wait begin(Progress engine, Lane[] driven, String awaited, String of, int from) {
    progress = engine;
    lanes = driven;
    what = awaited;
    subject = of;
    peer = from;
    inquiry = null;
    reviews = 0;
    idle = IdlePolicy.BUSY;
    steps = 0;
    timed = false;
    logged = false;
    return this;
  }

  /** A wait that is kept busy serving others never sleeps, but is reviewed all the same. */
  private void count() {
    if (++steps % STEPS_PER_REVIEW == 0) {
      review();
    }
  }

  private void review() {
    long now = System.nanoTime();
    if (!timed) {
      timed = true;
      began = now;
      reviewed = now;
    }
    if (now - reviewed < REVIEW_NANOS) {
      return;
    }
    reviewed = now;
    Progress engine = requireNonNull(progress);
    if (inquiry != null) {
      engine.standoff().review(inquiry, peer, ++reviews);
    }
    if (!logged && !what.isEmpty() && now - began >= engine.warningNanos()) {
      logged = true;
      String message =
          "rank %d has waited %d s for %s%s from %s"
              .formatted(
                  engine.rank(),
                  TimeUnit.NANOSECONDS.toSeconds(now - began),
                  what,
                  subject.isEmpty() ? "" : " of " + subject,
                  peer == ANY_PEER ? "other ranks" : "rank " + peer);
      // A logger may block, which the lock's holder must not.
      ServiceThreads.named("oriel-warning").start(() -> LOG.warn("{}", message));
    }
  }
}

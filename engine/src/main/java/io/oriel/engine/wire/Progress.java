package io.oriel.engine.wire;

import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * All waiting. A waiter drives its lanes itself, and hands them to their progress threads before it
 * sleeps. Every wait has this shape, with the lock held:
 *
 * <pre>{@code
 * for (long idle = BUSY; !done(); ) {
 *   idle = progress.step(lanes, idle);
 * }
 * }</pre>
 *
 * <p>A step may release the lock, and throws once the job has ended. Nothing is polled after that,
 * so memory lent to an abandoned call is never touched again.
 */
public final class Progress {
  /** So many sleepers all wake on any progress, and spin. Beyond that, only those who must. */
  private static final int FEW_SLEEPERS = 2;

  private static final class Sleeper {
    final Thread thread = Thread.currentThread();
    final BooleanSupplier due;

    Sleeper(BooleanSupplier due) {
      this.due = due;
    }
  }

  private final EngineLock lock = new EngineLock();
  private final JobState job;
  private final IdlePolicy policy;

  /** Changed under the lock; concurrent so that the job's end can wake them without it. */
  private final Set<Sleeper> sleepers = ConcurrentHashMap.newKeySet();

  private int sleeping;

  public Progress(JobState job, IdlePolicy policy) {
    this.job = job;
    this.policy = policy;
    job.onEnd(() -> sleepers.forEach(sleeper -> LockSupport.unpark(sleeper.thread)));
  }

  public JobState job() {
    return job;
  }

  public EngineLock lock() {
    return lock;
  }

  public IdlePolicy policy() {
    return policy;
  }

  /** Takes the lock, unless the job has ended. */
  public void enter() {
    lock.lock();
    if (!job.isRunning()) {
      lock.unlock();
      job.checkRunning();
    }
  }

  public void exit() {
    lock.unlock();
  }

  /** One poll, without waiting. */
  public boolean drive(Lane[] lanes) {
    job.checkRunning();
    boolean worked = false;
    for (Lane lane : lanes) {
      lane.touch();
      worked |= lane.poll();
    }
    return worked;
  }

  public long step(Lane[] lanes, long idle) {
    return step(lanes, idle, () -> true);
  }

  private long step(Lane[] lanes, long idle, BooleanSupplier done) {
    if (drive(lanes)) {
      share();
      return IdlePolicy.BUSY;
    }
    long state = policy.next(idle);
    return switch (policy.phase(state)) {
      case SPIN -> {
        share();
        yield state;
      }
      case YIELD -> {
        yieldUnlocked();
        yield state;
      }
      case SLEEP -> sleep(lanes, done);
    };
  }

  /** For waits that may allocate. Other threads may test the condition, under the lock. */
  public void await(Lane[] lanes, BooleanSupplier done) {
    for (long idle = IdlePolicy.BUSY; !done.getAsBoolean(); ) {
      idle = step(lanes, idle, done);
    }
  }

  /** As {@link #step}, between polls of a word in memory. Progress threads serve meanwhile. */
  public long pause(long idle) {
    lock.unlock();
    long state;
    try {
      state = pauseUnlocked(idle);
    } finally {
      lock.lock();
    }
    job.checkRunning();
    return state;
  }

  /** As {@link #pause}, for a caller that does not hold the lock. */
  public long pauseUnlocked(long idle) {
    job.checkRunning();
    long state = policy.next(idle);
    switch (policy.phase(state)) {
      case SPIN -> Thread.onSpinWait();
      case YIELD -> IdlePolicy.yieldCore();
      case SLEEP -> IdlePolicy.sleep(policy.napNanos(state));
    }
    return state;
  }

  /** Has sleepers look again. Called for any change that one of them may be waiting for. */
  public void changed() {
    if (sleeping > 0) {
      boolean all = wakesAll();
      for (Iterator<Sleeper> each = sleepers.iterator(); each.hasNext(); ) {
        Sleeper sleeper = each.next();
        if (all || sleeper.due.getAsBoolean()) {
          each.remove();
          LockSupport.unpark(sleeper.thread);
        }
      }
    }
  }

  boolean wakesAll() {
    return sleeping <= FEW_SLEEPERS;
  }

  private void share() {
    lock.share();
    job.checkRunning();
  }

  private void yieldUnlocked() {
    lock.unlock();
    IdlePolicy.yieldCore();
    lock.lock();
    job.checkRunning();
  }

  /** The caller tested its condition in this hold of the lock, so no wake-up is lost. */
  private long sleep(Lane[] lanes, BooleanSupplier done) {
    Sleeper self = new Sleeper(done);
    sleeping++;
    sleepers.add(self);
    for (Lane lane : lanes) {
      lane.sleeperArrived();
    }
    lock.unlock();
    if (job.isRunning()) {
      IdlePolicy.sleep(Long.MAX_VALUE);
    }
    lock.lock();
    boolean drowsy = sleepers.remove(self) || !wakesAll();
    sleeping--;
    for (Lane lane : lanes) {
      lane.sleeperLeft();
    }
    job.checkRunning();
    return drowsy ? IdlePolicy.DROWSY : IdlePolicy.BUSY;
  }
}

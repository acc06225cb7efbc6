package io.oriel.engine.wire;

import java.time.Duration;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A rank's lock and its sleepers. A waiter drives its lanes itself, and hands them to their
 * progress threads before it sleeps.
 */
public final class Progress {
  /** So many sleepers all wake on any progress, and spin. Beyond that, only those who must. */
  private static final int FEW_SLEEPERS = 2;

  private static final class Sleeper {
    final Thread thread = Thread.currentThread();
    final @Nullable BooleanSupplier due;

    Sleeper(@Nullable BooleanSupplier due) {
      this.due = due;
    }
  }

  private final EngineLock lock = new EngineLock();
  private final int rank;
  private final JobState job;
  private final IdlePolicy policy;
  private final long warningNanos;
  private final Standoff standoff;

  /** Changed under the lock; concurrent so that the job's end can wake them without it. */
  private final Set<Sleeper> sleepers = ConcurrentHashMap.newKeySet();

  private int sleeping;

  /** A wait that lasts as long as {@code warning} is logged. */
  public Progress(int rank, JobState job, IdlePolicy policy, Duration warning) {
    this.standoff = new Standoff(rank, job);
    this.rank = rank;
    this.job = job;
    this.policy = policy;
    this.warningNanos = TimeUnit.NANOSECONDS.convert(warning);
    job.onEnd(() -> sleepers.forEach(sleeper -> LockSupport.unpark(sleeper.thread)));
  }

  /** In the whole job. */
  public int rank() {
    return rank;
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

  public Standoff standoff() {
    return standoff;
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

  /**
   * Begins a wait, which ends the thread's last. A long one is logged as waiting for "WHAT of
   * SUBJECT from rank PEER", unless {@code what} is empty. The peer is a rank of the whole job.
   */
  public Wait waitFor(Lane[] lanes, String what, String subject, int peer) {
    return Wait.onLanes(this, lanes, what, subject, peer);
  }

  /** As {@link #waitFor}, for a word in memory, whose changes wake nobody. Any thread. */
  public Wait pollFor(String what, String subject, int peer) {
    return Wait.onMemory(this, what, subject, peer);
  }

  /** Has sleepers look again. Called for any change that one of them may be waiting for. */
  public void changed() {
    if (sleeping > 0) {
      boolean all = wakesAll();
      for (Iterator<Sleeper> each = sleepers.iterator(); each.hasNext(); ) {
        Sleeper sleeper = each.next();
        if (all || sleeper.due == null || sleeper.due.getAsBoolean()) {
          each.remove();
          LockSupport.unpark(sleeper.thread);
        }
      }
    }
  }

  long warningNanos() {
    return warningNanos;
  }

  boolean wakesAll() {
    return sleeping <= FEW_SLEEPERS;
  }

  void share() {
    lock.share();
    job.checkRunning();
  }

  void yieldUnlocked() {
    lock.unlock();
    IdlePolicy.yieldCore();
    lock.lock();
    job.checkRunning();
  }

  /**
   * The caller tested its condition in this hold of the lock, so no wake-up is lost. Returns its
   * next idle state.
   */
  long sleep(Lane[] lanes, @Nullable BooleanSupplier done, long nanos) {
    Sleeper self = new Sleeper(done);
    sleeping++;
    sleepers.add(self);
    for (Lane lane : lanes) {
      lane.sleeperArrived();
    }
    lock.unlock();
    if (job.isRunning()) {
      IdlePolicy.sleep(nanos);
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

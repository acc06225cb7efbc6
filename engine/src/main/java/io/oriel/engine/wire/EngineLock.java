package io.oriel.engine.wire;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The one lock over a rank's engine state and transports. Uncontended, it costs one CAS and one
 * release store. It is not reentrant, and its holder never blocks or runs a user's code.
 */
public final class EngineLock {
  private static final int SPINS = 64;
  private static final int YIELDS = 64;
  private static final long NAP_NANOS = 20_000;
  private static final int MOST_DOUBLINGS = 9;

  private static final AtomicIntegerFieldUpdater<EngineLock> HELD =
      AtomicIntegerFieldUpdater.newUpdater(EngineLock.class, "held");

  private volatile int held;

  /** Contenders sleep here, so that only one of them polls. */
  private final ReentrantLock turnstile = new ReentrantLock();

  public void lock() {
    if (!tryLock()) {
      contend();
    }
  }

  public void unlock() {
    HELD.lazySet(this, 0);
  }

  boolean tryLock() {
    return HELD.compareAndSet(this, 0, 1);
  }

  /** Lets a waiting contender have a turn. The caller's view of engine state is stale after it. */
  void share() {
    if (turnstile.isLocked()) {
      unlock();
      contend();
    }
  }

  private void contend() {
    turnstile.lock();
    try {
      for (int tries = 0; held != 0 || !tryLock(); tries++) {
        if (tries < SPINS) {
          Thread.onSpinWait();
        } else if (tries < SPINS + YIELDS) {
          IdlePolicy.yieldCore();
        } else {
          // On a crowded host, many short naps would keep the holders from running.
          IdlePolicy.sleep(NAP_NANOS << Math.min(MOST_DOUBLINGS, (tries - SPINS - YIELDS) / 2));
        }
      }
    } finally {
      turnstile.unlock();
    }
  }
}

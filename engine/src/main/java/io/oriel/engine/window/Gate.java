package io.oriel.engine.window;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.rma.Component;
import io.oriel.engine.rma.Peers;
import io.oriel.engine.wire.EngineLock;
import io.oriel.engine.wire.JobState;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import org.jspecify.annotations.Nullable;

/** Lets calls into a window while it is open, and counts those inside so that it can drain. */
final class Gate {
  private static final int TRANSFERS_PER_YIELD = 64;

  private final Progress progress;
  private final EngineLock lock;
  private final JobState job;
  private final Lane lane;
  private final boolean immediate;

  private volatile boolean closed;
  private int inside;
  private @Nullable Runnable lastOut;

  /** Racy, which only moves the next yield. */
  private int virtualTransfers;

  Gate(Peers peers, Component component) {

    this.progress = peers.progress();
    this.lock = progress.lock();
    this.job = progress.job();
    this.lane = peers.lane();
    this.immediate = component.isImmediate();
  }

  void checkOpen() {
    job.checkRunning();
    checkNotClosed();
  }

  /** For what stays possible after the job has failed. */
  void checkNotClosed() {
    if (closed) {
      throw new OrielException(ErrorClass.WIN, "the window has been closed");
    }
  }

  /** Takes the engine's lock, until {@link #exit}. */
  void enter() {
    lock.lock();
    if (closed || !job.isRunning()) {
      lock.unlock();
      checkOpen();
    }
    inside++;
    if (!immediate) {
      lane.touch();
    }
  }

  void exit() {
    if (--inside == 0 && lastOut != null) {
      leaveLast(lastOut);
    } else {
      lock.unlock();
    }
  }

  /** As {@link #enter}, if the component's transfers and flushes need the lock. */
  void enterForTransfer() {
    if (!immediate) {
      enter();
    }
  }

  /** A virtual thread that polls remote memory is never preempted, so it yields now and then. */
  void exitTransfer() {
    if (!immediate) {
      exit();
    }
    if (Thread.currentThread().isVirtual() && ++virtualTransfers % TRANSFERS_PER_YIELD == 0) {
      progress.policy().missed();
    }
  }

  void shut() {
    closed = true;
  }

  /**
   * Under the lock, once shut: runs the action now, or else leaves it to the last call inside,
   * which may be waiting for a peer.
   */
  void whenEmpty(Runnable action) {
    if (inside == 0) {
      action.run();
    } else {
      lastOut = action;
    }
  }

  private void leaveLast(Runnable action) {
    lastOut = null;
    try {
      job.checkRunning();
      action.run();
    } catch (OrielException jobEnded) {
      // The closer has gone, and this call's own outcome stands.
    } finally {
      lock.unlock();
    }
  }
}

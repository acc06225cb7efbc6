package io.oriel.engine.window;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.rma.Component;
import io.oriel.engine.rma.Peers;
import io.oriel.engine.wire.JobState;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Wait;

/** Lets calls into a window while it is open, and counts those inside so that it can drain. */
final class Gate {
  private final Peers peers;
  private final Progress progress;
  private final JobState job;
  private final Lane lane;
  private final boolean immediate;

  private volatile boolean closed;
  private int inside;

  Gate(Peers peers, Component component) {
    this.peers = peers;
    this.progress = peers.progress();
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
    progress.enter();
    if (closed) {
      progress.exit();
      checkNotClosed();
    }
    inside++;
    if (!immediate) {
      lane.touch();
    }
  }

  void exit() {
    inside--;
    progress.exit();
  }

  /** As {@link #enter}, if the component's transfers and flushes need the lock. */
  void enterForTransfer() {
    if (!immediate) {
      enter();
    }
  }

  void exitTransfer() {
    if (!immediate) {
      exit();
    }
  }

  void shut() {
    closed = true;
  }

  /** Under the lock, once shut: waits for other threads' calls to leave. */
  void drain() {
    Wait wait = peers.pollFor("the last calls", peers.rank());
    while (inside > 0) {
      wait.pauseLocked();
    }
  }
}

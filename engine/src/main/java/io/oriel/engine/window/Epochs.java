package io.oriel.engine.window;

import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.LockMode;
import io.oriel.OrielException;
import io.oriel.engine.rma.Component;
import io.oriel.engine.rma.LockOrder;
import io.oriel.engine.rma.Peers;
import io.oriel.engine.rma.Signals;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Which epochs this rank has open on a window, and the protocols that open and close them. Changes
 * happen under the engine's lock. An immediate component's transfers read the state without it,
 * which is sound because a program must order each operation after the call that opens its epoch.
 */
final class Epochs {
  private enum Access {
    NONE("no access epoch is open"),
    FENCE("a fence epoch is open"),
    START("an epoch from start is open"),
    LOCKS("a lock is held"),
    LOCK_ALL("lockAll is in force"),
    CHANGING("another thread is opening or closing an epoch");

    private final String state;

    Access(String state) {
      this.state = state;
    }
  }

  private static final byte CLOSED = 0;
  private static final byte CHANGING = 1;
  private static final byte UNCHECKED = 2;
  private static final byte SHARED = 3;
  private static final byte EXCLUSIVE = 4;

  private final Peers peers;
  private final Component component;
  private final Signals signals;
  private final LockOrder lockOrder;

  /** Under START and LOCKS, by target. From UNCHECKED up, operations are allowed. */
  private final byte[] targets;

  private boolean[] refusesLocks;
  private Access access = Access.NONE;
  private boolean usedSinceFence;
  private boolean lockAllChecked;
  private int lockCount;
  private Group started = Group.EMPTY;
  private @Nullable Group exposedTo;
  private boolean endingExposure;

  Epochs(
      Peers peers, Component component, Signals signals, LockOrder lockOrder, boolean[] noLocks) {
    this.peers = peers;
    this.component = component;
    this.signals = signals;
    this.lockOrder = lockOrder;
    this.refusesLocks = noLocks;
    this.targets = new byte[peers.size()];
  }

  void setNoLocks(boolean[] noLocks) {
    refusesLocks = noLocks;
  }

  /** The last check of an operation, since it notes that the fence epoch is in use. */
  void admit(int target) {
    if (access == Access.FENCE) {
      if (!usedSinceFence) {
        usedSinceFence = true;
      }
    } else if (access != Access.LOCK_ALL && targets[target] < UNCHECKED) {
      throw misplaced("no epoch is open on rank " + target + "; call fence, lock or start first");
    }
  }

  void checkLocked(int target) {
    if (access != Access.LOCK_ALL && !isLocked(target)) {
      throw misplaced("rank " + target + " is not locked: " + access.state);
    }
  }

  void checkAnyLocked() {
    if (access != Access.LOCK_ALL && access != Access.LOCKS) {
      throw misplaced("no rank is locked: " + access.state);
    }
  }

  boolean isLocked(int target) {
    return access == Access.LOCKS && targets[target] >= UNCHECKED;
  }

  boolean isLockedAll() {
    return access == Access.LOCK_ALL;
  }

  boolean isStarted() {
    return access == Access.START;
  }

  void fence(int assertions) {
    Assertions.check(assertions, Assertions.OF_FENCE);
    if (access != Access.FENCE) {
      checkNoAccess();
    }
    checkNotExposed();
    if ((assertions & Assertions.NOPRECEDE) != 0 && access == Access.FENCE && usedSinceFence) {
      throw misplaced("NOPRECEDE was given, but operations have followed the last fence");
    }
    access = Access.CHANGING;
    if (peers.size() == 2) {
      // The barrier's one signal follows the operations to the only other rank.
      component.flushBeforeSignals();
    } else {
      component.flushAll();
    }
    signals.barrier();
    usedSinceFence = false;
    access = (assertions & Assertions.NOSUCCEED) != 0 ? Access.NONE : Access.FENCE;
  }

  void lock(int target, LockMode mode, int assertions) {
    Assertions.check(assertions, Assertions.NOCHECK);
    checkLockable(target);
    if (access != Access.LOCKS) {
      checkNoAccess();
    } else if (targets[target] != CLOSED) {
      throw misplaced(
          "rank " + target + " is locked already, and a rank's threads share its locks");
    }
    access = Access.LOCKS;
    lockCount++;
    if (assertions == Assertions.NOCHECK) {
      targets[target] = UNCHECKED;
      return;
    }
    targets[target] = CHANGING;
    boolean sole = lockOrder.acquiring();
    component.lock(target, mode, sole && target != peers.rank());
    targets[target] = mode == LockMode.EXCLUSIVE ? EXCLUSIVE : SHARED;
  }

  void unlock(int target) {
    if (!isLocked(target)) {
      throw misplaced("lock has not locked rank " + target + ": " + access.state);
    }
    byte held = targets[target];
    targets[target] = CHANGING;
    if (held == UNCHECKED) {
      component.flush(target);
    } else {
      component.unlock(target, held == EXCLUSIVE ? LockMode.EXCLUSIVE : LockMode.SHARED);
      lockOrder.released();
    }
    targets[target] = CLOSED;
    if (--lockCount == 0) {
      access = Access.NONE;
    }
  }

  /** One grant at a time, in ascending order: anything else can deadlock against fair locks. */
  void lockAll(int assertions) {
    Assertions.check(assertions, Assertions.NOCHECK);
    for (int target = 0; target < peers.size(); target++) {
      checkLockable(target);
    }
    checkNoAccess();
    lockAllChecked = assertions != Assertions.NOCHECK;
    if (lockAllChecked) {
      access = Access.CHANGING;
      lockOrder.acquiring();
      for (int target = 0; target < peers.size(); target++) {
        component.lock(target, LockMode.SHARED, false);
      }
    }
    access = Access.LOCK_ALL;
  }

  void unlockAll() {
    if (access != Access.LOCK_ALL) {
      throw misplaced("lockAll is not in force: " + access.state);
    }
    access = Access.CHANGING;
    component.flushAll();
    if (lockAllChecked) {
      for (int target = 0; target < peers.size(); target++) {
        component.unlock(target, LockMode.SHARED);
      }
      lockOrder.released();
    }
    access = Access.NONE;
  }

  void post(Group origins, int assertions) {
    checkMembers(origins);
    Assertions.check(assertions, Assertions.OF_POST);
    checkNotExposed();
    if (access == Access.FENCE) {
      checkNoAccess();
      access = Access.NONE;
    } else if (access == Access.LOCK_ALL || isLocked(peers.rank())) {
      throw misplaced("this rank's memory is locked, so it cannot also be exposed");
    }
    exposedTo = origins;
    VarHandle.fullFence();
    if ((assertions & Assertions.NOCHECK) == 0) {
      for (int i = 0; i < origins.size(); i++) {
        signals.post(rankOf(origins, i));
      }
    }
  }

  void start(Group group, int assertions) {
    checkMembers(group);
    Assertions.check(assertions, Assertions.NOCHECK);
    checkNoAccess();
    access = Access.CHANGING;
    if (assertions != Assertions.NOCHECK) {
      for (int i = 0; i < group.size(); i++) {
        signals.awaitPost(rankOf(group, i));
      }
    }
    mark(group, UNCHECKED);
    started = group;
    access = Access.START;
  }

  void complete() {
    if (access != Access.START) {
      throw misplaced("start has not been called: " + access.state);
    }
    access = Access.CHANGING;
    mark(started, CLOSED);
    component.flushBeforeSignals();
    for (int i = 0; i < started.size(); i++) {
      signals.complete(rankOf(started, i));
    }
    access = Access.NONE;
  }

  boolean endExposure(boolean wait) {
    if (exposedTo == null || endingExposure) {
      throw misplaced(
          endingExposure ? "another thread is in await already" : "post has not been called");
    }
    endingExposure = true;
    boolean ended = signals.takeCompletes(exposedTo.size(), wait);
    endingExposure = false;
    if (ended) {
      exposedTo = null;
    }
    return ended;
  }

  void checkAllClosed() {
    checkNoAccess();
    checkNotExposed();
  }

  /** Completes all operations and ends whatever is open, without waiting for peers' calls. */
  void closeAll() {
    switch (access) {
      case START -> complete();
      case LOCK_ALL -> unlockAll();
      default -> {
        for (int target = 0; lockCount > 0; target++) {
          if (isLocked(target)) {
            unlock(target);
          }
        }
      }
    }
    access = Access.NONE;
    component.flushAll();
  }

  /** A fence that no operation has followed has opened nothing. */
  private void checkNoAccess() {
    if (access == Access.FENCE && usedSinceFence) {
      throw misplaced("operations have followed the last fence; complete them with another");
    }
    if (access != Access.NONE && access != Access.FENCE) {
      throw misplaced(access.state);
    }
  }

  private void checkNotExposed() {
    if (exposedTo != null) {
      throw misplaced("an exposure from post is open; end it with await");
    }
  }

  private void checkLockable(int target) {
    if (refusesLocks[target]) {
      throw misplaced("rank " + target + " gave the window no_locks");
    }
    if (target == peers.rank()) {
      checkNotExposed();
    }
  }

  private void checkMembers(Group group) {
    for (int i = 0; i < group.size(); i++) {
      if (!peers.group().containsWorldRank(group.worldRank(i))) {
        throw new OrielException(
            ErrorClass.GROUP,
            "world rank %d is not in the window, which has %s"
                .formatted(group.worldRank(i), peers.group()));
      }
    }
  }

  private void mark(Group group, byte state) {
    for (int i = 0; i < group.size(); i++) {
      targets[rankOf(group, i)] = state;
    }
  }

  private int rankOf(Group group, int member) {
    return peers.group().rankOfWorldRank(group.worldRank(member));
  }

  private static OrielException misplaced(String problem) {
    return new OrielException(ErrorClass.RMA_SYNC, problem);
  }
}

package io.oriel.engine.window;

import static java.util.Objects.requireNonNull;

import io.oriel.Assertion;
import io.oriel.Epoch;
import io.oriel.Group;
import io.oriel.LockMode;
import io.oriel.OrielException;
import io.oriel.Synchronization;
import io.oriel.engine.call.Calls;
import io.oriel.engine.call.Futures;
import io.oriel.engine.rma.Component;
import io.oriel.engine.rma.Peers;
import io.oriel.engine.wire.IdlePolicy;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import java.lang.invoke.VarHandle;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Each synchronisation call on its way through the observers. None allocates. */
abstract class ObservedSynchronization extends ObservedAccess implements Synchronization {
  private static final int ALL = CallObserver.NO_PEER;

  /**
   * A change of epoch, under the lock. The lambdas capture nothing, so each exists once. Lock and
   * unlock are too quick to afford a call through one.
   */
  @FunctionalInterface
  private interface Change {
    void apply(Epochs epochs, Group group, int assertions);
  }

  final Gate gate;
  final Bounds bounds;
  final Epochs epochs;

  private final Component component;
  private final IdlePolicy idlePolicy;
  private final @Nullable Epoch[] lockEpochs;
  private final Epoch lockAllEpoch;
  private final Epoch startEpoch;

  ObservedSynchronization(
      Calls calls,
      Peers peers,
      Component component,
      Gate gate,
      Bounds bounds,
      Epochs epochs,
      Futures futures) {
    super(calls, new Transfers(gate, bounds, epochs, component), peers.lane(), futures);
    this.component = component;
    this.gate = gate;
    this.bounds = bounds;
    this.epochs = epochs;
    this.idlePolicy = peers.progress().policy();
    this.lockEpochs = new Epoch[peers.size()];
    this.lockAllEpoch = ending(epochs::isLockedAll, this::unlockAll);
    this.startEpoch = ending(epochs::isStarted, this::complete);
  }

  @Override
  public final void fence() {
    fence(Assertions.NONE);
  }

  @Override
  public final void fence(Assertion... assertions) {
    fence(Assertions.of(assertions));
  }

  private void fence(int assertions) {
    change(Call.FENCE, Group.EMPTY, assertions, (open, _, bits) -> open.fence(bits));
  }

  @Override
  public final Epoch lock(int target, LockMode mode) {
    return lock(target, mode, Assertions.NONE);
  }

  @Override
  public final Epoch lock(int target, LockMode mode, Assertion... assertions) {
    return lock(target, mode, Assertions.of(assertions));
  }

  private Epoch lock(int target, LockMode mode, int assertions) {
    requireNonNull(mode, "mode");
    long started = calls.enter(Call.LOCK);
    boolean contended;
    long deferredWait;
    try {
      gate.enter();
      try {
        bounds.checkRank(target);
        epochs.lock(target, mode, assertions);
        contended = component.takeContended();
        deferredWait = component.takeDeferredWait();
        if (component.isDeferred(target)) {
          started = Calls.UNTIMED;
        }
      } finally {
        gate.exit();
      }
    } catch (OrielException e) {
      throw calls.failed(Call.LOCK, e);
    }
    leave(Call.LOCK, target, contended, deferredWait, started);
    Epoch epoch = lockEpochs[target];
    return epoch != null ? epoch : newLockEpoch(target);
  }

  private Epoch newLockEpoch(int target) {
    Epoch epoch = ending(() -> epochs.isLocked(target), () -> unlock(target));
    lockEpochs[target] = epoch;
    return epoch;
  }

  @Override
  public final void unlock(int target) {
    long started = calls.enter(Call.UNLOCK);
    boolean contended;
    long deferredWait;
    try {
      gate.enter();
      try {
        bounds.checkRank(target);
        epochs.unlock(target);
        component.checkRefused(target);
        contended = component.takeContended();
        deferredWait = component.takeDeferredWait();
      } finally {
        gate.exit();
      }
    } catch (OrielException e) {
      throw calls.failed(Call.UNLOCK, e);
    }
    leave(Call.UNLOCK, target, contended, deferredWait, started);
  }

  @Override
  public final Epoch lockAll() {
    return lockAll(Assertions.NONE);
  }

  @Override
  public final Epoch lockAll(Assertion... assertions) {
    return lockAll(Assertions.of(assertions));
  }

  private Epoch lockAll(int assertions) {
    change(Call.LOCK_ALL, Group.EMPTY, assertions, (open, _, bits) -> open.lockAll(bits));
    return lockAllEpoch;
  }

  @Override
  public final void unlockAll() {
    change(Call.UNLOCK_ALL, Group.EMPTY, 0, (open, _, _) -> open.unlockAll());
  }

  @Override
  public final void flush(int target) {
    flush(Call.FLUSH, target, false, true);
  }

  @Override
  public final void flushLocal(int target) {
    flush(Call.FLUSH_LOCAL, target, false, false);
  }

  @Override
  public final void flushAll() {
    flush(Call.FLUSH_ALL, ALL, true, true);
  }

  @Override
  public final void flushLocalAll() {
    flush(Call.FLUSH_LOCAL_ALL, ALL, true, false);
  }

  private void flush(Call call, int target, boolean all, boolean remote) {
    long started = calls.enter(call);
    boolean contended;
    long deferredWait;
    try {
      gate.checkOpen();
      if (!all) {
        bounds.checkRank(target);
      }
      gate.enterForTransfer();
      try {
        if (all) {
          flushEvery(remote);
        } else {
          flushOne(target, remote);
        }
        contended = !component.isImmediate() && component.takeContended();
        deferredWait = component.takeDeferredWait();
      } finally {
        gate.exitTransfer();
      }
    } catch (OrielException e) {
      throw calls.failed(call, e);
    }
    leave(call, target, contended, deferredWait, started);
  }

  private void flushOne(int target, boolean remote) {
    epochs.checkLocked(target);
    if (remote) {
      component.flush(target);
    } else {
      component.flushLocal(target);
    }
    component.checkRefused(target);
  }

  private void flushEvery(boolean remote) {
    epochs.checkAnyLocked();
    if (remote) {
      component.flushAll();
    } else {
      component.flushLocalAll();
    }
    component.checkRefused();
  }

  @Override
  public final void sync() {
    long started = calls.enter(Call.SYNC);
    try {
      gate.checkOpen();
    } catch (OrielException e) {
      throw calls.failed(Call.SYNC, e);
    }
    VarHandle.fullFence();
    calls.leave(Call.SYNC, ALL, 0, started);
    idlePolicy.missed();
  }

  @Override
  public final void post(Group origins) {
    post(origins, Assertions.NONE);
  }

  @Override
  public final void post(Group origins, Assertion... assertions) {
    post(origins, Assertions.of(assertions));
  }

  private void post(Group origins, int assertions) {
    change(Call.POST, origins, assertions, (open, group, bits) -> open.post(group, bits));
  }

  @Override
  public final Epoch start(Group targets) {
    return start(targets, Assertions.NONE);
  }

  @Override
  public final Epoch start(Group targets, Assertion... assertions) {
    return start(targets, Assertions.of(assertions));
  }

  private Epoch start(Group targets, int assertions) {
    change(Call.START, targets, assertions, (open, group, bits) -> open.start(group, bits));
    return startEpoch;
  }

  @Override
  public final void complete() {
    change(Call.COMPLETE, Group.EMPTY, 0, (open, _, _) -> open.complete());
  }

  @Override
  public final void await() {
    endExposure(Call.AWAIT);
  }

  @Override
  public final boolean test() {
    boolean ended = endExposure(Call.TEST);
    if (!ended) {
      idlePolicy.missed();
    }
    return ended;
  }

  private boolean endExposure(Call call) {
    long started = calls.enter(call);
    boolean ended;
    try {
      gate.enter();
      try {
        ended = epochs.endExposure(call == Call.AWAIT);
      } finally {
        gate.exit();
      }
    } catch (OrielException e) {
      throw calls.failed(call, e);
    }
    calls.leave(call, ALL, 0, started);
    return ended;
  }

  private void change(Call call, Group group, int assertions, Change change) {
    long started = calls.enter(call);
    boolean contended;
    long deferredWait;
    try {
      gate.enter();
      try {
        change.apply(epochs, group, assertions);
        if (call == Call.FENCE || call == Call.UNLOCK_ALL || call == Call.COMPLETE) {
          component.checkRefused();
        }
        contended = component.takeContended();
        deferredWait = component.takeDeferredWait();
      } finally {
        gate.exit();
      }
    } catch (OrielException e) {
      throw calls.failed(call, e);
    }
    leave(call, ALL, contended, deferredWait, started);
  }

  private void leave(Call call, int target, boolean contended, long deferredWait, long started) {
    if (deferredWait >= 0) {
      calls.deferredLockGranted(deferredWait);
    }
    if (contended) {
      calls.lockContended();
    }
    calls.leave(call, target, 0, started);
  }

  private static Epoch ending(BooleanSupplier isOpen, Runnable end) {
    return () -> {
      if (isOpen.getAsBoolean()) {
        end.run();
      }
    };
  }
}

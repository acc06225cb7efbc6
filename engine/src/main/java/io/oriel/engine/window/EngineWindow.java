package io.oriel.engine.window;

import static java.util.Objects.requireNonNull;

import io.oriel.AttributeKey;
import io.oriel.ErrorClass;
import io.oriel.ErrorHandler;
import io.oriel.Flavor;
import io.oriel.Group;
import io.oriel.MemoryModel;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.engine.call.Calls;
import io.oriel.engine.call.Futures;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.rma.MappedComponent;
import io.oriel.engine.rma.Peers;
import io.oriel.engine.rma.Signals;
import io.oriel.engine.wire.Agreement;
import io.oriel.engine.wire.Note;
import io.oriel.engine.wire.Progress;
import io.oriel.spi.Call;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** A window's identity, memory and life cycle. Its operations and epochs are inherited. */
final class EngineWindow extends ObservedSynchronization implements Window {
  private final Plan plan;
  private final Placement placement;
  private final Peers peers;
  private final Signals signals;
  private final Map<String, String> refusals;
  private final Agreement agreement;
  private final Attributes attributes = new Attributes();
  private final AtomicBoolean closing = new AtomicBoolean();

  private volatile Hints hints;

  EngineWindow(
      Plan plan,
      Placement placement,
      Map<String, String> refusals,
      Agreement agreement,
      Calls calls,
      Epochs epochs,
      Futures futures) {
    super(
        calls,
        placement.parts().peers(),
        placement.component(),
        new Gate(placement.parts().peers(), placement.component()),
        plan.bounds(),
        epochs,
        futures);
    this.plan = plan;
    this.placement = placement;
    this.peers = placement.parts().peers();
    this.signals = placement.parts().signals();
    this.refusals = Collections.unmodifiableMap(refusals);
    this.agreement = agreement;
    this.hints = plan.hints();
    attributes.predefine(AttributeKey.BASE, placement.local());
    attributes.predefine(AttributeKey.SIZE, placement.local().byteSize());
    attributes.predefine(AttributeKey.DISPLACEMENT_UNIT, bounds.unit(peers.rank()));
    attributes.predefine(AttributeKey.FLAVOR, plan.flavor());
    attributes.predefine(AttributeKey.MODEL, MemoryModel.UNIFIED);
  }

  @Override
  public MemorySegment local() {
    checkQuery(peers.rank());
    return placement.local();
  }

  @Override
  public int rank() {
    return peers.rank();
  }

  @Override
  public Group group() {
    return peers.group();
  }

  @Override
  public long bytes(int rank) {
    checkQuery(rank);
    return bounds.size(rank);
  }

  @Override
  public int displacementUnit(int rank) {
    checkQuery(rank);
    return bounds.unit(rank);
  }

  @Override
  public String transport() {
    return placement.transport();
  }

  @Override
  public Map<String, String> refusals() {
    return refusals;
  }

  @Override
  public String name() {
    return calls.name();
  }

  @Override
  public void setName(String name) {
    whileOpen(Call.SET_NAME, () -> calls.rename(name));
  }

  @Override
  public Map<String, String> info() {
    checkQuery(peers.rank());
    return hints.asMap();
  }

  @Override
  public void setInfo(Map<String, String> info) {
    whileOpen(
        Call.SET_INFO,
        () -> {
          Map<String, String> merged = new HashMap<>(hints.asMap());
          merged.putAll(info);
          List<Note.Reader> notes =
              agreement.require(note -> note.flag(new Hints(merged).isSet(WindowOptions.NO_LOCKS)));
          boolean[] noLocks = new boolean[notes.size()];
          for (int rank = 0; rank < noLocks.length; rank++) {
            noLocks[rank] = notes.get(rank).flag();
          }
          hints = hints.with(WindowOptions.NO_LOCKS, noLocks[rank()]);
          locked(() -> epochs.setNoLocks(noLocks));
        });
  }

  @Override
  public <T> Optional<T> attribute(AttributeKey<T> key) {
    return calls.get(
        Call.ATTRIBUTE,
        () -> {
          gate.checkNotClosed();
          return attributes.get(key);
        });
  }

  @Override
  public <T> void setAttribute(AttributeKey<T> key, T value) {
    whileOpen(Call.SET_ATTRIBUTE, () -> attributes.set(key, requireNonNull(value, "value")));
  }

  @Override
  public void deleteAttribute(AttributeKey<?> key) {
    whileOpen(Call.DELETE_ATTRIBUTE, () -> attributes.set(key, null));
  }

  @Override
  public ErrorHandler errorHandler() {
    return calls.handler();
  }

  @Override
  public void setErrorHandler(ErrorHandler handler) {
    whileOpen(Call.SET_ERROR_HANDLER, () -> calls.setHandler(handler));
  }

  @Override
  public long attach(MemorySegment memory) {
    return calls.get(
        Call.ATTACH,
        () -> {
          checkDynamic(true);
          Segments.checkExposable(memory);
          gate.enter();
          try {
            return placement.exposed().attach(memory);
          } finally {
            gate.exit();
          }
        });
  }

  @Override
  public void detach(MemorySegment memory) {
    calls.run(
        Call.DETACH,
        () -> {
          checkDynamic(true);
          locked(() -> placement.exposed().detach(memory, peers));
        });
  }

  @Override
  public MemorySegment sharedQuery(int rank) {
    return calls.get(
        Call.SHARED_QUERY,
        rank,
        0,
        () -> {
          checkDynamic(false);
          bounds.checkRank(rank);
          if (placement.component() instanceof MappedComponent mapped) {
            return mapped.memory(rank);
          }
          return rank == rank() ? placement.local() : Segments.EMPTY;
        });
  }

  @Override
  public void free() {
    whileOpen(
        Call.FREE,
        () -> {
          locked(epochs::checkAllClosed);
          if (closing.getAndSet(true)) {
            throw new OrielException(ErrorClass.WIN, "the window is being closed");
          }
          end(true);
        });
    calls.closed();
  }

  @Override
  public void close() {
    if (closing.getAndSet(true)) {
      return;
    }
    try {
      calls.run(Call.CLOSE, () -> end(false));
    } finally {
      calls.closed();
    }
  }

  /** Once this rank has closed: waits until all have. */
  void awaitRelease() {
    peers.progress().enter();
    try {
      signals.awaitRelease();
    } finally {
      peers.progress().exit();
    }
  }

  /** The job has ended, and the memory is about to go. */
  void abandon() {
    gate.shut();
  }

  private void end(boolean wait) {
    RuntimeException fromCallback = attributes.deleteAll();
    gate.shut();
    Progress progress = peers.progress();
    progress.lock().lock();
    try {
      progress.job().checkRunning();
      gate.whenEmpty(
          () -> {
            epochs.closeAll();
            signals.close();
          });
      if (wait) {
        signals.awaitRelease();
      }
      placement.component().checkRefused();
    } catch (OrielException e) {
      if (wait || progress.job().isRunning()) {
        throw e;
      }
    } finally {
      progress.exit();
    }
    if (fromCallback != null) {
      throw fromCallback;
    }
  }

  private void whileOpen(Call call, Runnable body) {
    calls.run(
        call,
        () -> {
          gate.checkOpen();
          body.run();
        });
  }

  private void locked(Runnable body) {
    gate.enter();
    try {
      body.run();
    } finally {
      gate.exit();
    }
  }

  private void checkQuery(int rank) {
    try {
      gate.checkNotClosed();
      bounds.checkRank(rank);
    } catch (OrielException e) {
      throw calls.failed(Call.QUERY, e);
    }
  }

  private void checkDynamic(boolean wanted) {
    gate.checkOpen();
    if ((plan.flavor() == Flavor.DYNAMIC) != wanted) {
      throw new OrielException(
          ErrorClass.RMA_FLAVOR,
          "the window is %s, but this call needs one that is %sDYNAMIC"
              .formatted(plan.flavor(), wanted ? "" : "not "));
    }
  }
}

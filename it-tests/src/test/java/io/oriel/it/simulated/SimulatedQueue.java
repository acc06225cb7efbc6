package io.oriel.it.simulated;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteQueue;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Operations go from held to travelling, returning and finished, in order. A read may take its
 * bytes only as it finishes, and so see later writes. As on a NIC, atomics exclude each other but
 * not the target's CPU.
 */
final class SimulatedQueue implements RemoteQueue {
  private static final int LONGEST_TRANSFER = 1 << 18;

  private static final class Operation {
    SimulatedRegion key;
    long offset;
    int length;
    long mark;
    long due;
    boolean isRead;
    boolean applied;
    Consumer<MemorySegment> atTarget;
    Runnable atOrigin = () -> {};
  }

  private final SimulatedNetwork network;
  private final SimulatedTransport origin;
  private final int target;
  private final Weather weather;
  private final Gate gate;
  private final int depth;
  private final Deque<Operation> held = new ArrayDeque<>();
  private final Deque<Operation> travelling = new ArrayDeque<>();
  private final Deque<Operation> returning = new ArrayDeque<>();
  private final Deque<Operation> finished = new ArrayDeque<>();
  private long queued;
  private long completed;
  private boolean broken;

  SimulatedQueue(SimulatedNetwork network, SimulatedTransport origin, int target, Weather weather) {
    this.network = network;
    this.origin = origin;
    this.target = target;
    this.weather = weather;
    this.gate = new Gate(weather, origin, origin::progressed);
    this.depth = weather.oneOf(4, 32, 256);
  }

  @Override
  public long write(
      Region region, long offset, MemorySegment source, long sourceOffset, long length) {
    network.require(((SimulatedRegion) region).writable(), "a write to a read-only region");
    return enqueue(
        region,
        offset,
        length,
        true,
        operation -> {
          byte[] bytes = source.asSlice(sourceOffset, operation.length).toArray(JAVA_BYTE);
          operation.atTarget = memory -> memory.copyFrom(MemorySegment.ofArray(bytes));
        });
  }

  @Override
  public long read(
      Region region, long offset, MemorySegment result, long resultOffset, long length) {
    return enqueue(
        region,
        offset,
        length,
        true,
        operation -> {
          MemorySegment bytes = MemorySegment.ofArray(new byte[operation.length]);
          operation.isRead = true;
          operation.atTarget = bytes::copyFrom;
          operation.atOrigin =
              () -> MemorySegment.copy(bytes, 0, result, resultOffset, bytes.byteSize());
        });
  }

  @Override
  public boolean fetchAdd(
      Region region, long offset, long addend, MemorySegment result, long resultOffset) {
    return atomic(region, offset, old -> old + addend, result, resultOffset);
  }

  @Override
  public boolean compareSwap(
      Region region,
      long offset,
      long expected,
      long replacement,
      MemorySegment result,
      long resultOffset) {
    return atomic(region, offset, old -> old == expected ? replacement : old, result, resultOffset);
  }

  @Override
  public long mark() {
    return origin.use(() -> queued);
  }

  @Override
  public void submit() {
    origin.use(this::post);
  }

  @Override
  public boolean isComplete(long mark) {
    return origin.use(
        () -> {
          network.require(mark <= queued - held.size(), "isComplete of an unsubmitted mark");
          return mark <= completed;
        });
  }

  long advance(long now) {
    while (isDue(travelling, now)) {
      Operation operation = travelling.removeFirst();
      if (operation.isRead) {
        returning.forEach(this::apply);
      }
      if (!operation.isRead || weather.oneIn(2)) {
        apply(operation);
      }
      operation.due = weather.soon();
      returning.add(operation);
    }
    while (isDue(returning, now)) {
      apply(returning.getFirst());
      if (!broken) {
        finished.add(returning.removeFirst());
        origin.happened();
      }
    }
    return Math.min(gate.advance(now, hasRoom()), Math.min(due(travelling), due(returning)));
  }

  boolean hasResults() {
    return !finished.isEmpty();
  }

  boolean storeResults() {
    boolean any = hasResults();
    while (hasResults()) {
      Operation operation = finished.removeFirst();
      try {
        operation.atOrigin.run();
      } catch (WrongThreadException | IllegalStateException e) {
        origin.memory().fail("a result could not be stored: " + e);
      }
      completed = operation.mark;
    }
    gate.advance(Weather.now(), hasRoom());
    return any;
  }

  private boolean atomic(
      Region region, long offset, UnaryOperator<Long> update, MemorySegment result, long at) {
    SimulatedRegion key = (SimulatedRegion) region;
    network.require(key.writable(), "an atomic on a read-only region");
    network.require((key.misalignment() + offset) % Long.BYTES == 0, "a misaligned atomic");
    long[] old = new long[1];
    Consumer<Operation> define =
        operation -> {
          operation.atTarget =
              memory -> {
                old[0] = memory.get(JAVA_LONG, 0);
                memory.set(JAVA_LONG, 0, update.apply(old[0]));
              };
          if (result != null) {
            operation.atOrigin = () -> result.set(JAVA_LONG_UNALIGNED, at, old[0]);
          }
        };
    return enqueue(region, offset, Long.BYTES, false, define) > 0;
  }

  private int enqueue(
      Region region, long offset, long length, boolean divisible, Consumer<Operation> define) {
    SimulatedRegion key = (SimulatedRegion) region;
    network.require(key.rank() == target, "a region of another rank than the queue's");
    network.require(
        offset >= 0 && length >= 0 && length <= key.bytes() - offset, "an access out of range");
    return origin.use(
        () -> {
          if (length == 0 || !gate.admits(hasRoom())) {
            post();
            return 0;
          }
          int most = (int) Math.min(length, LONGEST_TRANSFER);
          Operation operation = new Operation();
          operation.key = key;
          operation.offset = offset;
          // As on a NIC, a single word is never split.
          operation.length = divisible && most > Long.BYTES ? weather.prefix(most) : most;
          define.accept(operation);
          operation.mark = ++queued;
          held.add(operation);
          return operation.length;
        });
  }

  private boolean post() {
    if (held.isEmpty()) {
      return false;
    }
    if (queued - completed == held.size()) {
      network.roundTrips++;
    }
    held.forEach(operation -> operation.due = weather.soon());
    travelling.addAll(held);
    held.clear();
    origin.reschedule();
    return true;
  }

  private void apply(Operation operation) {
    SimulatedTransport peer = network.transport(target);
    broken |= peer.isClosed();
    if (operation.applied || broken) {
      return;
    }
    MemorySegment memory = peer.memory().lookUp(operation.key);
    if (memory == null || !memory.scope().isAlive()) {
      broken = true;
      origin.memory().fail("an access reached rank " + target + " after deregister");
      return;
    }
    operation.atTarget.accept(memory.asSlice(operation.offset, operation.length));
    operation.applied = true;
  }

  private boolean hasRoom() {
    return queued - completed < depth;
  }

  private boolean isDue(Deque<Operation> stage, long now) {
    return due(stage) <= now;
  }

  private long due(Deque<Operation> stage) {
    return broken || stage.isEmpty() ? Weather.NEVER : stage.getFirst().due;
  }
}

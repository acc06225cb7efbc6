package io.oriel.engine.rma;

import static io.oriel.engine.memory.Segments.ADDRESS_SPACE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.Element;
import io.oriel.Op;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Reductions;
import io.oriel.engine.memory.Scalars;
import io.oriel.engine.wire.Wait;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One-sided access to memory that this process maps: transfers are copies, safe without the lock.
 *
 * <p>Aligned 64-bit integers are updated by CPU atomics. Every other element is updated under the
 * spin lock of the stripe in which it starts, so one element never meets both mechanisms, and
 * distant ranges do not wait for each other.
 */
public final class MappedComponent extends TicketLocking {
  private static final VarHandle WORD = JAVA_LONG.varHandle();
  private static final int STRIPE_BYTES = 16 << 10;
  private static final int NEXT_IN_LINE_SPINS = 32;
  private static final int STRIPES = 59;
  private static final int CACHE_LINE = 64;

  private final MemorySegment[] controls;
  private final MemorySegment[] memories;

  /**
   * Where each rank's control words start. Tickets go by address, which spares the segments'
   * checks: they are touched only under the engine's lock, and so is the memory's release.
   */
  private final long[] tickets;

  public MappedComponent(Peers peers, MemorySegment[] controls, MemorySegment[] memories) {
    super(peers);
    this.controls = controls;
    this.memories = memories;
    this.tickets = Stream.of(controls).mapToLong(MemorySegment::address).toArray();
  }

  public MemorySegment memory(int rank) {
    return memories[rank];
  }

  @Override
  public boolean isImmediate() {
    return true;
  }

  /** The JIT cannot inline a copy that all other callers have shaped, so a word moves here. */
  @Override
  public void put(int target, long offset, MemorySegment source, long sourceOffset, long bytes) {
    if (bytes == Long.BYTES) {
      memories[target].set(
          JAVA_LONG_UNALIGNED, offset, source.get(JAVA_LONG_UNALIGNED, sourceOffset));
    } else {
      Packing.copy(source, sourceOffset, memories[target], offset, bytes);
    }
  }

  @Override
  public void putStrided(
      int target,
      long offset,
      long stride,
      MemorySegment source,
      long sourceOffset,
      long sourceStride,
      long length,
      long pieces) {
    Packing.copyStrided(
        source, sourceOffset, sourceStride, memories[target], offset, stride, length, pieces);
  }

  @Override
  public void get(int target, long offset, MemorySegment result, long resultOffset, long bytes) {
    if (bytes == Long.BYTES) {
      result.set(
          JAVA_LONG_UNALIGNED, resultOffset, memories[target].get(JAVA_LONG_UNALIGNED, offset));
    } else {
      Packing.copy(memories[target], offset, result, resultOffset, bytes);
    }
  }

  @Override
  public void accumulate(
      int target,
      long offset,
      Op op,
      Element element,
      MemorySegment source,
      long sourceOffset,
      @Nullable MemorySegment result,
      long resultOffset,
      long bytes) {
    if (bytes != element.bytes() || !Scalars.holds(element)) {
      accumulateMany(
          target, offset, op, element, source, sourceOffset, result, resultOffset, bytes);
      return;
    }
    long operand = op == Op.NO_OP ? 0 : Scalars.load(element, source, sourceOffset);
    long old = fetchAndOp(target, offset, op, element, operand);
    if (result != null) {
      Scalars.store(element, result, resultOffset, old);
    }
  }

  private void accumulateMany(
      int target,
      long offset,
      Op op,
      Element element,
      MemorySegment source,
      long sourceOffset,
      @Nullable MemorySegment result,
      long resultOffset,
      long bytes) {
    MemorySegment memory = memories[target];
    if (Scalars.isAtomicWord(element, memory.address() + offset)) {
      for (long done = 0; done < bytes; done += Long.BYTES) {
        long operand = op == Op.NO_OP ? 0 : source.get(JAVA_LONG_UNALIGNED, sourceOffset + done);
        long old = update(memory, offset + done, op, element, operand);
        if (result != null) {
          result.set(JAVA_LONG_UNALIGNED, resultOffset + done, old);
        }
      }
      return;
    }
    for (long done = 0; done < bytes; ) {
      long at = offset + done;
      long toBoundary = STRIPE_BYTES - (at & (STRIPE_BYTES - 1));
      long length = Math.min(bytes - done, (toBoundary + element.bytes() - 1) & -element.bytes());
      long stripe = lockStripe(target, at);
      try {
        if (result != null) {
          MemorySegment.copy(memory, at, result, resultOffset + done, length);
        }
        Reductions.apply(op, element, memory, at, source, sourceOffset + done, length);
      } finally {
        unlockStripe(target, stripe);
      }
      done += length;
    }
  }

  @Override
  public long fetchAndOp(int target, long offset, Op op, Element element, long operand) {
    MemorySegment memory = memories[target];
    if (Scalars.isAtomicWord(element, memory.address() + offset)) {
      return update(memory, offset, op, element, operand);
    }
    long stripe = lockStripe(target, offset);
    long old = Scalars.fetchAndOp(op, element, memory, offset, operand);
    unlockStripe(target, stripe);
    return old;
  }

  @Override
  public long compareAndSwap(
      int target, long offset, Element element, long expected, long replacement) {
    MemorySegment memory = memories[target];
    if (Scalars.isAtomicWord(element, memory.address() + offset)) {
      return (long) WORD.compareAndExchange(memory, offset, expected, replacement);
    }
    long stripe = lockStripe(target, offset);
    long old = Scalars.compareAndSwap(element, memory, offset, expected, replacement);
    unlockStripe(target, stripe);
    return old;
  }

  @Override
  public void flush(int target) {
    VarHandle.fullFence();
  }

  @Override
  public void flushAll() {
    VarHandle.fullFence();
  }

  /** Keeps the compiler from merging the gets of a polling loop. */
  @Override
  public void flushLocal(int target) {
    VarHandle.acquireFence();
  }

  @Override
  public void flushLocalAll() {
    VarHandle.acquireFence();
  }

  @Override
  public Operation track(int target) {
    return Operation.DONE;
  }

  /** {@link MappedTallies} signals with an atomic, which earlier stores cannot pass. */
  @Override
  public void flushBeforeSignals() {
    flushLocalAll();
  }

  /** A poll costs nothing. Next in line, the holder is probably running, and about to release. */
  @Override
  void idle(Wait wait, int target, int writersAhead, long released) {
    for (int spins = writersAhead > 1 ? 0 : NEXT_IN_LINE_SPINS; spins > 0; spins--) {
      if (readReleased(target) != released) {
        return;
      }
      Thread.onSpinWait();
    }
    wait.pauseLocked();
  }

  @Override
  long takeTicket(int target, long amount) {
    long ticket = (long) WORD.getAndAdd(ADDRESS_SPACE, tickets[target] + REQUESTED, amount);
    releasedAtEntry = readReleased(target);
    return ticket;
  }

  @Override
  long readReleased(int target) {
    return (long) WORD.getAcquire(ADDRESS_SPACE, tickets[target] + RELEASED);
  }

  /**
   * Nobody else changes RELEASED while a writer holds the lock. The atomic that took the engine's
   * lock for this call has completed the stores before it.
   */
  @Override
  void release(int target, long amount) {
    long word = tickets[target] + RELEASED;
    if (amount == WRITER) {
      WORD.setRelease(ADDRESS_SPACE, word, ADDRESS_SPACE.get(JAVA_LONG, word) + WRITER);
    } else {
      long _ = (long) WORD.getAndAdd(ADDRESS_SPACE, word, amount);
    }
  }

  private static long update(
      MemorySegment memory, long offset, Op op, Element element, long operand) {
    if (op == Op.SUM) {
      return (long) WORD.getAndAdd(memory, offset, operand);
    }
    long old = (long) WORD.getVolatile(memory, offset);
    while (op != Op.NO_OP) {
      long next = Scalars.combine(op, element, old, operand);
      long seen = (long) WORD.compareAndExchange(memory, offset, old, next);
      if (seen == old) {
        break;
      }
      old = seen;
    }
    return old;
  }

  /** Returns the lock's word. If its holder has died, the job's failure ends the wait. */
  private long lockStripe(int target, long offset) {
    long word = FIRST_FREE_WORD + (offset / STRIPE_BYTES) % STRIPES * CACHE_LINE;
    if (!WORD.compareAndSet(controls[target], word, 0L, 1L)) {
      Wait wait = peers.pollFor("a turn to accumulate into the memory", target);
      do {
        wait.pause();
      } while (!WORD.compareAndSet(controls[target], word, 0L, 1L));
    }
    return word;
  }

  private void unlockStripe(int target, long word) {
    WORD.setRelease(controls[target], word, 0L);
  }
}

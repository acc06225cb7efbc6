package io.oriel.engine.rma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.Element;
import io.oriel.Op;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Scalars;
import io.oriel.engine.wire.Wait;
import io.oriel.spi.RemoteMemory;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteQueue;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One-sided access through a NIC, in which the target's CPU takes no part. Locks and flushes are
 * atomics on the target's control words, this rank's own included, since CPU and NIC atomics do not
 * exclude each other. For the same reason an element has one mechanism: the NIC if it is an aligned
 * 64-bit integer, and otherwise the target's agent.
 */
public final class DirectComponent extends TicketLocking {
  /** A NIC serialises atomics per address, so origins flush on different words. */
  private static final int FLUSH_WORDS = 32;

  /** Only a flush takes a target out of the set in use, which each complete walks. */
  private static final int MOST_LEFT_UNFLUSHED = 64;

  private static final int MAX_PAUSES = 8;
  private static final int BATCH = Scratch.WORDS / 2;

  /**
   * A rank's registrations. One with no memory gives its control words twice.
   *
   * @param address where its memory starts
   */
  public record Target(Region memory, Region control, long address) {}

  private final RemoteMemory remote;
  private final List<Target> targets;
  private final MessageComponent agents;
  private final Scratch scratch;
  private final boolean nicAccumulates;
  private final @Nullable NicLink[] links;
  private final RankSet used;

  public DirectComponent(
      Peers peers,
      RemoteMemory remote,
      List<Target> targets,
      MessageComponent agents,
      Scratch scratch,
      boolean nicAccumulates) {
    super(peers);
    this.remote = remote;
    this.targets = targets;
    this.agents = agents;
    this.scratch = scratch;
    this.nicAccumulates = nicAccumulates;
    this.links = new NicLink[peers.size()];
    this.used = new RankSet(peers.size());
  }

  @Override
  public void put(int target, long offset, MemorySegment source, long sourceOffset, long bytes) {
    link(target).write(offset, source, sourceOffset, bytes);
    used.add(target);
  }

  @Override
  public void get(int target, long offset, MemorySegment result, long resultOffset, long bytes) {
    link(target).read(offset, result, resultOffset, bytes);
    used.add(target);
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
    if (!onNic(target, offset, element)) {
      agents.accumulate(
          target, offset, op, element, source, sourceOffset, result, resultOffset, bytes);
      return;
    }
    NicLink link = link(target);
    if (op == Op.SUM || op == Op.NO_OP) {
      for (long done = 0; done < bytes; done += Long.BYTES) {
        long addend = op == Op.SUM ? source.get(JAVA_LONG_UNALIGNED, sourceOffset + done) : 0;
        link.fetchAdd(link.memory, offset + done, addend, result, resultOffset + done);
      }
      used.add(target);
      return;
    }
    MemorySegment words = scratch.take();
    for (long done = 0; done < bytes; done += BATCH * Long.BYTES) {
      long length = Math.min(bytes - done, BATCH * Long.BYTES);
      swapBatch(link, offset + done, op, element, source, sourceOffset + done, length, words);
      if (result != null) {
        MemorySegment.copy(words, 0, result, resultOffset + done, length);
      }
    }
    scratch.give(words);
  }

  @Override
  public long fetchAndOp(int target, long offset, Op op, Element element, long operand) {
    if (!onNic(target, offset, element)) {
      return agents.fetchAndOp(target, offset, op, element, operand);
    }
    NicLink link = link(target);
    if (op == Op.SUM || op == Op.NO_OP) {
      return fetchAdd(link, link.memory, offset, op == Op.SUM ? operand : 0);
    }
    return swapUntilDone(link, offset, op, element, operand, 0);
  }

  @Override
  public long compareAndSwap(
      int target, long offset, Element element, long expected, long replacement) {
    return onNic(target, offset, element)
        ? compareSwap(link(target), offset, expected, replacement)
        : agents.compareAndSwap(target, offset, element, expected, replacement);
  }

  @Override
  public void flush(int target) {
    NicLink link = links[target];
    if (link != null) {
      link.remoteMark();
    }
    agents.flush(target);
    if (link != null) {
      link.awaitResults();
    }
  }

  @Override
  public void flushAll() {
    for (int i = 0; i < used.size(); i++) {
      link(used.get(i)).remoteMark();
    }
    agents.flushAll();
    // Another thread's flushAll may clear the set meanwhile, but only if every link is quiet.
    for (int i = 0; i < used.size(); i++) {
      link(used.get(i)).awaitEffects();
    }
    for (int i = 0; i < used.size(); i++) {
      if (!link(used.get(i)).isQuiet()) {
        return;
      }
    }
    used.clear();
  }

  @Override
  public void flushLocal(int target) {
    NicLink link = links[target];
    if (link != null) {
      link.localMark();
      link.awaitResults();
    }
    agents.flushLocal(target);
  }

  @Override
  public void flushLocalAll() {
    for (int i = 0; i < used.size(); i++) {
      link(used.get(i)).localMark();
    }
    for (int i = 0; i < used.size(); i++) {
      link(used.get(i)).awaitResults();
    }
    agents.flushLocalAll();
  }

  /**
   * Writes stay held back, to share a post with the signal. The agent's work is waited for, since
   * the NIC could pass it, and so is this rank's own memory, whose signals take no link.
   */
  @Override
  public void flushBeforeSignals() {
    if (!remote.writesPrecedeLink()) {
      flushAll();
      return;
    }
    agents.flushAll();
    for (int i = 0; i < used.size(); i++) {
      link(used.get(i)).awaitResults();
    }
    flush(peers.rank());
    if (used.size() > MOST_LEFT_UNFLUSHED) {
      flushAll();
    }
  }

  @Override
  public Operation track(int target) {
    Operation byAgent = agents.track(target);
    NicLink link = links[target];
    if (link == null) {
      return byAgent;
    }
    long mark = link.localMark();
    return () -> link.hasReached(mark) && byAgent.isDone();
  }

  /** Both atomics share a post, so an uncontended lock is one round trip. */
  @Override
  long takeTicket(int target, long amount) {
    NicLink link = link(target);
    MemorySegment words = scratch.take();
    link.fetchAdd(link.control, REQUESTED, amount, words, 0);
    link.fetchAdd(link.control, RELEASED, 0, words, Long.BYTES);
    link.awaitResults();
    releasedAtEntry = words.get(JAVA_LONG, Long.BYTES);
    return firstWord(words);
  }

  /** Every poll loads the target's NIC, so those further back poll less often. */
  @Override
  void idle(Wait wait, int target, int writersAhead, long released) {
    for (int i = Math.clamp(writersAhead, 1, MAX_PAUSES); i > 0; i--) {
      wait.pauseLocked();
    }
  }

  @Override
  long readReleased(int target) {
    NicLink link = link(target);
    return fetchAdd(link, link.control, RELEASED, 0);
  }

  /** The release flushes earlier writes. Reads and the agent's work could be passed by it. */
  @Override
  void release(int target, long amount) {
    NicLink link = link(target);
    agents.flush(target);
    link.awaitResults();
    VarHandle.fullFence();
    link.fetchAdd(link.control, RELEASED, amount, null, 0);
    link.awaitResults();
  }

  /**
   * Reads guesses, tries all swaps together, and retries the losers alone. A stale or torn guess
   * only loses. The old values end up at the start of {@code words}.
   */
  private void swapBatch(
      NicLink link,
      long offset,
      Op op,
      Element element,
      MemorySegment source,
      long sourceOffset,
      long bytes,
      MemorySegment words) {
    long seenAt = BATCH * Long.BYTES;
    if (bytes == Long.BYTES) {
      words.set(JAVA_LONG, 0, 0);
    } else {
      link.read(offset, words, 0, bytes);
      link.awaitResults();
    }
    for (long at = 0; at < bytes; at += Long.BYTES) {
      long guess = words.get(JAVA_LONG, at);
      long operand = source.get(JAVA_LONG_UNALIGNED, sourceOffset + at);
      long next = Scalars.combine(op, element, guess, operand);
      link.compareSwap(offset + at, guess, next, words, seenAt + at);
    }
    link.awaitResults();
    for (long at = 0; at < bytes; at += Long.BYTES) {
      long seen = words.get(JAVA_LONG, seenAt + at);
      if (seen != words.get(JAVA_LONG, at)) {
        long operand = source.get(JAVA_LONG_UNALIGNED, sourceOffset + at);
        words.set(JAVA_LONG, at, swapUntilDone(link, offset + at, op, element, operand, seen));
      }
    }
  }

  private long swapUntilDone(
      NicLink link, long offset, Op op, Element element, long operand, long firstGuess) {
    long guess = firstGuess;
    while (true) {
      long seen = compareSwap(link, offset, guess, Scalars.combine(op, element, guess, operand));
      if (seen == guess) {
        return seen;
      }
      guess = seen;
    }
  }

  private long fetchAdd(NicLink link, Region region, long offset, long addend) {
    MemorySegment words = scratch.take();
    link.fetchAdd(region, offset, addend, words, 0);
    link.awaitResults();
    return firstWord(words);
  }

  private long compareSwap(NicLink link, long offset, long expected, long replacement) {
    MemorySegment words = scratch.take();
    link.compareSwap(offset, expected, replacement, words, 0);
    link.awaitResults();
    return firstWord(words);
  }

  /** Also gives the scratch buffer back. */
  private long firstWord(MemorySegment words) {
    scratch.give(words);
    return words.get(JAVA_LONG, 0);
  }

  private boolean onNic(int target, long offset, Element element) {
    return nicAccumulates && Scalars.isAtomicWord(element, targets.get(target).address + offset);
  }

  private NicLink link(int target) {
    NicLink link = links[target];
    if (link == null) {
      Target there = targets.get(target);
      RemoteQueue queue = remote.queue(peers.group().worldRank(target));
      long flushWord = FIRST_FREE_WORD + peers.rank() % FLUSH_WORDS * 64L;
      link = new NicLink(peers, target, queue, there.memory, there.control, flushWord);
      links[target] = link;
    }
    return link;
  }
}

package io.oriel.it.failure;

import static io.oriel.it.failure.Ledger.Count.ATOMICS;
import static io.oriel.it.failure.Ledger.Count.FLUSHES;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.Assertion;
import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Group;
import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Request;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/**
 * One rank of the job that the tests harm. It checks its data as it works, and its own memory after
 * a failure, and exits with 0 only if all was right. The arguments are the ledger, and what to do.
 */
public final class Load {
  static final int RANKS = 3;

  /** Where a rank can stop for good, so that the others wait for it in a known call. */
  enum Stall {
    NOWHERE,
    HOLDING_A_LOCK,
    BEFORE_SEND,
    BEFORE_FENCE,
    BEFORE_POST,
    BEFORE_REDUCE
  }

  /** As the argument: rank 1 puts to rank 2 without flushing, while rank 0 waits. */
  static final String FLOOD = "flood";

  /** An origin's part of a target's window: its count of atomics, then a block of round numbers. */
  private static final int BLOCK_WORDS = 12_000;

  private static final long PART_BYTES = (1L + BLOCK_WORDS) * Long.BYTES;
  private static final int WARM_ROUNDS = 3;

  private final Communicator world;
  private final Ledger ledger;
  private final int rank;
  private final Window data;
  private final Window guarded;
  private final MemorySegment ownData;
  private final long[] block = new long[BLOCK_WORDS];
  private final MemorySegment word = MemorySegment.ofArray(new long[1]);
  private long round;

  private Load(Communicator world, Ledger ledger) {
    this.world = world;
    this.ledger = ledger;
    rank = world.rank();
    data = world.allocateWindow(RANKS * PART_BYTES);
    guarded = world.allocateWindow(Long.BYTES);
    ownData = data.local();
    check(data.transport().equals(System.getenv("ORIEL_TRANSPORT")), "is on " + data.transport());
  }

  public static void main(String[] args) throws Exception {
    Job job = Job.join();
    Load load = new Load(job.world(), new Ledger(Path.of(args[0])));
    try {
      if (args[1].equals(FLOOD)) {
        load.flood();
      } else {
        load.work(Stall.valueOf(args[1]));
      }
      job.finish();
      System.out.println("finished");
    } catch (OrielException e) {
      System.out.println(System.nanoTime() + " " + e.errorClass() + " " + e.getMessage());
      load.checkOwnMemory();
      load.data.close();
      load.guarded.close();
      job.abort(e);
    }
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      check(
          !thread.getName().startsWith("oriel") || thread.join(Duration.ofSeconds(10)),
          "left " + thread);
    }
  }

  private void flood() {
    try (Epoch _ = data.lockAll()) {
      data.fetchAndOp(2, 0, Op.NO_OP, 0L);
      System.out.println("working");
      while (rank == 1 && !ledger.shouldStop()) {
        data.put(2, PART_BYTES + Long.BYTES, MemorySegment.ofArray(block));
      }
    }
    world.barrier();
  }

  private void work(Stall stall) throws InterruptedException {
    int next = (rank + 1) % RANKS;
    int previous = (rank + RANKS - 1) % RANKS;
    Group from = world.group().include(previous);
    Group to = world.group().include(next);
    data.lockAll();
    do {
      if (++round == WARM_ROUNDS - 1 && stall == Stall.NOWHERE) {
        System.out.println("working");
      }
      for (int target = 0; target < RANKS; target++) {
        countAndPut(target);
        holdLock(target, stall);
      }
      stallIf(stall == Stall.BEFORE_SEND);
      Request sent = world.isend(next, 0, MemorySegment.ofArray(block));
      long[] received = new long[BLOCK_WORDS];
      world.recv(previous, 0, MemorySegment.ofArray(received));
      sent.await();
      check(Arrays.equals(received, block), "received a wrong message");
      stallIf(stall == Stall.BEFORE_FENCE);
      guarded.fence(Assertion.NOSUCCEED);
      stallIf(stall == Stall.BEFORE_POST);
      guarded.post(from);
      guarded.start(to).close();
      guarded.await();
      stallIf(stall == Stall.BEFORE_REDUCE);
    } while (world.allReduce(Op.MAX, ledger.shouldStop() ? 1L : 0L) == 0);
    data.unlockAll();
    checkOwnMemory();
  }

  private void countAndPut(int target) {
    long before = data.fetchAndOp(target, rank * PART_BYTES, Op.SUM, 1L);
    check(before == round - 1, "found an atomic lost or replayed");
    ledger.set(ATOMICS, rank, target, round);
    Arrays.fill(block, round);
    data.put(target, rank * PART_BYTES + Long.BYTES, MemorySegment.ofArray(block));
    data.flush(target);
    ledger.set(FLUSHES, rank, target, round);
  }

  /** The word is 1 for as long as a rank holds the lock, and for ever if it dies holding it. */
  private void holdLock(int target, Stall stall) throws InterruptedException {
    guarded.lock(target, LockMode.EXCLUSIVE);
    check(guarded.fetchAndOp(target, 0, Op.REPLACE, 1L) == 0, "stole a lock");
    stallIf(stall == Stall.HOLDING_A_LOCK);
    guarded.put(target, 0, word);
    guarded.unlock(target);
  }

  private void stallIf(boolean here) throws InterruptedException {
    if (here && round == WARM_ROUNDS) {
      System.out.println("working");
      Thread.sleep(Duration.ofMinutes(10));
    }
  }

  /** Another survivor may still be writing, so the ledger is read before and after. */
  private void checkOwnMemory() {
    for (int origin = 0; origin < RANKS; origin++) {
      long atomics = ledger.get(ATOMICS, origin, rank);
      long flushed = ledger.get(FLUSHES, origin, rank);
      long[] part = ownData.asSlice(origin * PART_BYTES, PART_BYTES).toArray(JAVA_LONG);
      long begun = ledger.get(FLUSHES, origin, rank) + 1;
      check(part[0] >= atomics && part[0] <= begun, "holds a wrong count of atomics");
      for (int i = 1; i < part.length; i++) {
        check(isWithin(part[i], flushed, begun), "lacks data that was flushed");
      }
    }
  }

  /** A put that a kill cut short may have ended within a word. */
  private static boolean isWithin(long value, long flushed, long begun) {
    return (value >= flushed && value <= begun)
        || (flushed >> 8 != begun >> 8 && Math.abs(value - begun) <= 256);
  }

  private static void check(boolean holds, String problem) {
    if (!holds) {
      throw new AssertionError("this rank " + problem);
    }
  }
}

package io.oriel.it.contract;

import static io.oriel.Assertion.NOCHECK;
import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Checks.eventually;
import static io.oriel.it.contract.Checks.inThreads;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.intsOf;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Passive-target epochs. Latches stand for a rank that is busy outside the library. */
class LockTest {
  private static final int ROUNDS = scaled(100, 10);

  @Contract
  void aTargetOutsideTheLibraryStillServes(Fabric fabric) {
    CountDownLatch done = new CountDownLatch(1);
    fabric.onWindow(
        2,
        24,
        (world, window) -> {
          window.local().set(JAVA_LONG, 0, 42);
          settle(world, window);
          if (world.rank() == 1) {
            done.await();
            window.sync();
            assertThat(longsOf(window.local())).containsExactly(42, 2, 7);
            return;
          }
          for (int i = 0; i < 2; i++) {
            // Long enough for the target to have gone idle.
            Thread.sleep(50);
            MemorySegment result = longs(0);
            try (Epoch _ = window.lock(1, EXCLUSIVE)) {
              window.get(1, 0, result);
              assertThat(window.fetchAndOp(1, 8, Op.SUM, 1L)).isEqualTo(i);
              window.accumulate(1, 16, Op.MAX, Datatype.UNSIGNED_LONG, longs(7));
              window.accumulate(1, 8, Op.BOR, Datatype.LONG, longs(0));
            }
            assertThat(longsOf(result)).containsExactly(42);
          }
          done.countDown();
        });
  }

  @Contract
  void exclusiveHoldersAreAloneAndSharedOnesSeeWholeUpdates(Fabric fabric) {
    AtomicInteger writers = new AtomicInteger();
    AtomicInteger readers = new AtomicInteger();
    fabric.onWindow(
        4,
        16,
        (world, window) -> {
          long[] pair = new long[2];
          for (int i = 0; i < 2 * ROUNDS; i++) {
            boolean writes = (i + world.rank()) % 2 == 0;
            AtomicInteger holders = writes ? writers : readers;
            try (Epoch _ =
                !writes && i % 5 == 0
                    ? window.lockAll()
                    : window.lock(0, writes ? EXCLUSIVE : SHARED)) {
              window.get(0, 0, MemorySegment.ofArray(pair));
              window.flush(0);
              holders.incrementAndGet();
              assertThat(pair[1]).isEqualTo(pair[0]);
              if (writes) {
                window.put(0, 0, longs(pair[0] + 1));
                window.flush(0);
                assertThat(readers).hasValue(0);
                window.put(0, 8, longs(pair[0] + 1));
              }
              assertThat(writers).hasValue(writes ? 1 : 0);
              holders.decrementAndGet();
            }
          }
          settle(world, window);
          assertThat(longsOf(window.local())).containsOnly(world.rank() == 0 ? 4L * ROUNDS : 0);
        });
  }

  @Contract
  void aLockOnOneselfGuardsLoadsAndStores(Fabric fabric) {
    fabric.onWindow(
        3,
        8,
        (world, window) -> {
          for (int i = 0; i < ROUNDS; i++) {
            try (Epoch _ = window.lock(0, EXCLUSIVE)) {
              if (world.rank() == 0) {
                long count = window.local().get(JAVA_LONG, 0);
                LockSupport.parkNanos(100_000);
                window.local().set(JAVA_LONG, 0, count + 1);
              } else {
                window.accumulate(0, 0, Op.SUM, Datatype.LONG, longs(1));
              }
            }
          }
          settle(world, window);
          assertThat(longAt(window, 0)).isEqualTo(world.rank() == 0 ? 3L * ROUNDS : 0);
        });
  }

  @Contract
  void sharedLocksAreHeldTogether(Fabric fabric) {
    fabric.onWindow(
        4,
        8,
        (world, window) -> {
          try (Epoch _ = world.rank() == 2 ? window.lockAll() : window.lock(0, SHARED)) {
            window.fetchAndOp(0, 0, Op.SUM, 1L);
            world.barrier();
            assertThat(window.fetchAndOp(0, 0, Op.NO_OP, 0L)).isEqualTo(4);
          }
        });
  }

  @Contract
  void overlappingReadersDoNotStarveAWriter(Fabric fabric) {
    AtomicInteger entries = new AtomicInteger();
    fabric.onWindow(
        3,
        8,
        (world, window) -> {
          if (world.rank() == 2) {
            eventually(() -> entries.get() > 4);
            try (Epoch _ = window.lock(0, EXCLUSIVE)) {
              assertThat(window.fetchAndOp(0, 0, Op.REPLACE, 1L)).isZero();
            }
            return;
          }
          // Each reader stays until the other is in again, which only a queued writer prevents.
          for (long written = 0; written == 0; ) {
            try (Epoch _ = window.lock(0, SHARED)) {
              written = window.fetchAndOp(0, 0, Op.NO_OP, 0L);
              int mine = entries.incrementAndGet();
              for (int i = 0; i < 100 && written == 0 && entries.get() == mine; i++) {
                Thread.sleep(1);
              }
            }
          }
        });
  }

  @Contract
  void locksAreGrantedInTheOrderRequested(Fabric fabric) {
    AtomicInteger turn = new AtomicInteger();
    fabric.onWindow(
        4,
        8,
        (world, window) -> {
          try (Epoch _ = window.lock(0, SHARED)) {
            window.fetchAndOp(0, 0, Op.NO_OP, 0L);
          }
          world.barrier();
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(0, SHARED)) {
              for (int rank = 1; rank < 4; rank++) {
                int asking = turn.incrementAndGet() + 1;
                eventually(() -> turn.get() == asking);
                // Nothing shows that a request has been queued, so allow it ample time.
                Thread.sleep(scaled(250, 1000));
              }
            }
          } else {
            eventually(() -> turn.compareAndSet(2 * world.rank() - 1, 2 * world.rank()));
            try (Epoch _ = window.lock(0, world.rank() == 2 ? SHARED : EXCLUSIVE)) {
              assertThat(window.fetchAndOp(0, 0, Op.SUM, 1L)).isEqualTo(world.rank() - 1);
            }
          }
        });
  }

  @Contract
  void nestedLocksInAscendingOrderDoNotDeadlock(Fabric fabric) {
    fabric.onWindow(
        4,
        8,
        (world, window) -> {
          SplittableRandom random = new SplittableRandom(world.rank());
          for (int i = 0; i < ROUNDS; i++) {
            int low = random.nextInt(3);
            int high = random.nextInt(low + 1, 4);
            try (Epoch _ = window.lock(low, EXCLUSIVE);
                Epoch _ = window.lock(high, EXCLUSIVE)) {
              window.accumulate(high, 0, Op.SUM, Datatype.LONG, longs(i));
              window.flush(high);
              window.accumulate(low, 0, Op.SUM, Datatype.LONG, longs(-i));
            }
            try (Epoch _ = window.lockAll()) {
              assertThat(
                      IntStream.range(0, 4)
                          .mapToLong(rank -> window.fetchAndOp(rank, 0, Op.NO_OP, 0L))
                          .sum())
                  .isZero();
            }
          }
        });
  }

  @Contract
  void largeTransfersUnderAContendedLockStayWhole(Fabric fabric) {
    int bytes = scaled(3 << 20, 1 << 18);
    fabric.onWindow(
        4,
        bytes,
        (world, window) -> {
          MemorySegment mine = zeros(bytes).fill((byte) (world.rank() + 1));
          MemorySegment seen = zeros(bytes);
          for (int i = 0; i < 3; i++) {
            try (Epoch _ = window.lock(0, EXCLUSIVE)) {
              window.put(0, 0, mine);
            }
            try (Epoch _ = window.lock(0, SHARED)) {
              window.get(0, 0, seen);
            }
            assertThat(seen.get(JAVA_BYTE, 0)).isPositive();
            assertBytes(seen, zeros(bytes).fill(seen.get(JAVA_BYTE, 0)), "one writer's bytes");
          }
        });
  }

  @Contract
  void workWaitingForALockBlocksNeitherMessagesNorOtherWindows(Fabric fabric) {
    int bytes = scaled(8 << 20, 1 << 19);
    fabric.onWindow(
        2,
        bytes,
        (world, window) -> {
          try (Window other = fabric.allocate(world, 8)) {
            if (world.rank() == 0) {
              try (Epoch _ = window.lock(0, EXCLUSIVE)) {
                world.barrier();
                world.recv(1, 0, zeros(0));
                assertThat(longAt(other, 0)).isEqualTo(5);
                assertBytes(window.local(), zeros(bytes), "while the owner holds the lock");
              }
            } else {
              world.barrier();
              inThreads(
                  2,
                  thread -> {
                    Thread.sleep(100L * thread);
                    Window mine = thread == 0 ? window : other;
                    try (Epoch _ = mine.lock(0, EXCLUSIVE)) {
                      mine.put(0, 0, thread == 0 ? noise(1, bytes) : longs(5));
                    }
                    if (thread == 1) {
                      world.send(0, 0, zeros(0));
                    }
                  });
            }
          }
          settle(world, window);
          assertBytes(window.local(), world.rank() == 0 ? noise(1, bytes) : zeros(bytes), "after");
        });
  }

  @Contract
  void flushAndUnlockCompleteAtTheTarget(Fabric fabric) {
    MemorySegment[] memories = new MemorySegment[3];
    fabric.onWindow(
        3,
        16,
        (world, window) -> {
          memories[world.rank()] = window.local();
          world.barrier();
          List<Runnable> completions =
              List.of(
                  () -> window.flush(1),
                  window::flushAll,
                  () -> window.unlock(1),
                  window::unlockAll);
          // Looking straight at the target's memory leaves nothing time to catch up.
          for (int i = 1; i <= 2 * ROUNDS && world.rank() == 0; i++) {
            try (Epoch _ = i % 4 == 3 || i % 8 < 2 ? window.lockAll() : window.lock(1, SHARED)) {
              window.put(1, 0, longs(i));
              if (i % 3 > 0) {
                window.accumulate(1, 8, Op.REPLACE, Datatype.INT, ints(i));
              }
              completions.get(i % 4).run();
              window.sync();
              assertThat(memories[1].get(JAVA_LONG, 0)).isEqualTo(i);
              assertThat(memories[1].get(JAVA_INT, 8)).isEqualTo(i % 3 > 0 ? i : i - 1);
            }
          }
          world.barrier();
        });
  }

  @Contract
  void localFlushesDeliverResults(Fabric fabric) {
    fabric.onWindow(
        3,
        8,
        (world, window) -> {
          window.local().set(JAVA_LONG, 0, 10L + world.rank());
          settle(world, window);
          try (Epoch _ = window.lockAll(NOCHECK)) {
            long[] all = new long[3];
            for (int target = 0; target < 3; target++) {
              MemorySegment one = longs(0);
              window.get(target, 0, one);
              window.flushLocal(target);
              assertThat(longsOf(one)).containsExactly(10L + target);
            }
            for (int target = 0; target < 3; target++) {
              window.get(target, 0, longs(all), 8L * target, 8);
            }
            window.flushLocalAll();
            assertThat(all).containsExactly(10, 11, 12);
          }
        });
  }

  @Contract
  void aRankThatPollsWithSyncSeesAFlagAndTheDataFlushedBeforeIt(Fabric fabric) {
    fabric.onWindow(
        2,
        8 + 4096,
        (world, window) -> {
          try (Epoch _ = window.lockAll()) {
            for (long round = 1; round <= 10; round++) {
              if (round % 2 == world.rank()) {
                window.put(next(world), 8, noise(round, 4096));
                window.flush(next(world));
                window.accumulate(next(world), 0, Op.REPLACE, Datatype.LONG, longs(round));
                window.flush(next(world));
              } else {
                long flag = round;
                eventually(() -> longAt(window, 0) == flag);
                window.sync();
                assertBytes(window.local().asSlice(8), noise(round, 4096), "round " + round);
              }
            }
          }
        });
  }

  @Contract
  void emptyEpochsSucceedEvenOnEmptyMemory(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = fabric.allocate(world, world.rank() == 0 ? 4 : 0);
          for (int target = 0; target < 3; target++) {
            for (LockMode mode : LockMode.values()) {
              window.lock(target, mode);
              window.flush(target);
              window.unlock(target);
              window.lock(target, mode).close();
            }
          }
          try (Epoch _ = window.lockAll()) {
            window.flushAll();
            window.accumulate(0, 0, Op.SUM, Datatype.INT, ints(1));
          }
          settle(world, window);
          assertBytes(window.local(), world.rank() == 0 ? ints(3) : ints(), "the only int");
          window.free();
        });
  }

  @Contract
  void aJobOfOneAccumulatesToItself(Fabric fabric) {
    fabric.onWindow(
        1,
        16,
        (_, window) -> {
          window.lockAll(NOCHECK);
          window.accumulate(0, 0, Op.SUM, Datatype.LONG, longs(3));
          window.accumulate(0, 8, Op.SUM, Datatype.INT, ints(4, 5));
          window.flushAll();
          assertThat(longAt(window, 0)).isEqualTo(3);
          assertThat(intsOf(window.local().asSlice(8))).containsExactly(4, 5);
          window.unlockAll();
        });
  }

  @Contract
  void uncheckedLocksCompleteTheirWorkAndLeaveTheLockSound(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          for (LockMode mode : LockMode.values()) {
            try (Epoch _ = window.lock(next(world), mode, NOCHECK)) {
              window.accumulate(next(world), 0, Op.SUM, Datatype.LONG, longs(1));
            }
          }
          window.lockAll(NOCHECK).close();
          settle(world, window);
          try (Epoch _ = window.lock(0, EXCLUSIVE)) {
            assertThat(window.fetchAndOp(0, 0, Op.NO_OP, 0L)).isEqualTo(2);
          }
        });
  }
}

package io.oriel.it.contract;

import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.intsOf;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.Epoch;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Accumulates under contention, with the owner taking part, and their order. */
class AtomicityTest {
  private static final int ROUNDS = scaled(300, 30);

  @Contract
  void fetchAddHandsOutEveryValueOnce(Fabric fabric) {
    for (String onTarget : List.of("false", "true")) {
      List<Set<Long>> seen =
          Stream.<Set<Long>>generate(ConcurrentHashMap::newKeySet).limit(5).toList();
      WindowOptions options =
          WindowOptions.defaults().withInfo(WindowOptions.ACCUMULATE_ON_TARGET, onTarget);
      fabric.run(
          3,
          world -> {
            // One rank's hint decides for all.
            Window window =
                fabric.allocate(world, 48, world.rank() == 1 ? options : WindowOptions.defaults());
            try (Epoch _ = window.lockAll()) {
              for (int i = 0; i < ROUNDS; i++) {
                seen.get(0).add(window.fetchAndOp(0, 0, Op.SUM, 1L));
                seen.get(1).add((long) window.fetchAndOp(0, 8, Op.SUM, 1));
                seen.get(2).add((long) window.fetchAndOp(0, 12, Op.SUM, (short) 1));
                seen.get(3).add((long) window.fetchAndOp(0, 16, Op.SUM, 1.0));
                seen.get(4).add(window.fetchAndOp(0, 29, Op.SUM, 1L));
              }
            }
            settle(world, window);
            assertThat(longAt(window, 0)).isEqualTo(world.rank() == 0 ? 3L * ROUNDS : 0);
          });
      Set<Long> all = LongStream.range(0, 3L * ROUNDS).boxed().collect(Collectors.toSet());
      assertThat(seen).containsOnly(all);
    }
  }

  @Contract
  void allCallsOnOneElementAreAtomicAgainstEachOther(Fabric fabric) {
    int rounds = ROUNDS / 3;
    fabric.onWindow(
        3,
        96,
        (world, window) -> {
          MemorySegment longOnes = longs(1, 1, 1, 1, 1, 1, 1, 1);
          MemorySegment intOnes = ints(1, 1, 1, 1, 1, 1, 1, 1);
          try (Epoch _ = window.lock(0, SHARED)) {
            for (int i = 0; i < rounds; i++) {
              window.accumulate(0, 0, Op.SUM, Datatype.LONG, longOnes);
              window.accumulate(0, 64, Op.SUM, Datatype.INT, intOnes);
              window.accumulate(0, 0, Op.MAX, Datatype.LONG, longOnes);
              window.getAccumulate(0, 0, Op.SUM, Datatype.LONG, longs(1), longs(0));
              window.getAccumulate(0, 64, Op.SUM, Datatype.INT, ints(1), ints(0));
              long wide = window.fetchAndOp(0, 0, Op.SUM, 1L);
              for (long old; (old = window.compareAndSwap(0, 0, wide, wide + 1)) != wide; ) {
                wide = old;
              }
              int narrow = window.fetchAndOp(0, 64, Op.SUM, 1);
              for (int old; (old = window.compareAndSwap(0, 64, narrow, narrow + 1)) != narrow; ) {
                narrow = old;
              }
            }
          }
          settle(world, window);
          if (world.rank() == 0) {
            MemorySegment local = window.local();
            assertThat(longAt(window, 0)).isEqualTo(12L * rounds);
            assertThat(local.get(JAVA_INT, 64)).isEqualTo(12 * rounds);
            assertThat(longsOf(local.asSlice(8, 56))).containsOnly(3L * rounds);
            assertThat(intsOf(local.asSlice(68))).containsOnly(3 * rounds);
          }
        });
  }

  @Contract
  void signedAtomicsExcludeUnsignedAccumulates(Fabric fabric) {
    int rounds = ROUNDS / 3;
    fabric.onWindow(
        3,
        16,
        (world, window) -> {
          try (Epoch _ = window.lock(0, SHARED)) {
            for (int i = 0; i < rounds; i++) {
              window.accumulate(0, 0, Op.SUM, Datatype.UNSIGNED_LONG, longs(1));
              window.accumulate(0, 8, Op.SUM, Datatype.UNSIGNED_INT, ints(1));
              long wide = window.fetchAndOp(0, 0, Op.SUM, 1L);
              for (long old; (old = window.compareAndSwap(0, 0, wide, wide + 1)) != wide; ) {
                wide = old;
              }
              int narrow = window.fetchAndOp(0, 8, Op.SUM, 1);
              for (int old; (old = window.compareAndSwap(0, 8, narrow, narrow + 1)) != narrow; ) {
                narrow = old;
              }
            }
          }
          settle(world, window);
          if (world.rank() == 0) {
            assertThat(longAt(window, 0)).isEqualTo(9L * rounds);
            assertThat(window.local().get(JAVA_INT, 8)).isEqualTo(9 * rounds);
          }
        });
  }

  @Contract
  void aWideElementAcrossTwoStripesIsUpdatedWhole(Fabric fabric) {
    long at = (16 << 10) - 16;
    Datatype type = Datatype.LONG_DOUBLE_COMPLEX;
    Set<Double> seen = ConcurrentHashMap.newKeySet();
    fabric.onWindow(
        3,
        32 << 10,
        (world, window) -> {
          // Rank 0 reaches the element as the second of two.
          long before = world.rank() == 0 ? 32 : 0;
          MemorySegment ones = zeros(before + 32);
          MemorySegment old = zeros(before + 32);
          OpModel.setReal(ones.asSlice(before, 16), 1);
          OpModel.setReal(ones.asSlice(before + 16), 1);
          try (Epoch _ = window.lockAll()) {
            for (int i = 0; i < ROUNDS; i++) {
              window.getAccumulate(0, at - before, Op.SUM, type, ones, old);
              window.flushLocal(0);
              double real = OpModel.real(old.asSlice(before, 16));
              assertThat(OpModel.real(old.asSlice(before + 16))).isEqualTo(real);
              seen.add(real);
            }
          }
        });
    assertThat(seen).hasSize(3 * ROUNDS);
  }

  @Contract
  void aReplacedElementIsNeverReadTorn(Fabric fabric) {
    fabric.onWindow(
        3,
        192,
        (world, window) -> {
          MemorySegment pair = longs(0, 0);
          try (Epoch _ = window.lockAll()) {
            for (long i = 0; i < ROUNDS; i++) {
              long bits = -(i % 2);
              // The second offset straddles a cache line.
              for (long at : new long[] {0, 60}) {
                if (world.rank() == 1) {
                  window.fetchAndOp(0, at, Op.REPLACE, bits);
                } else {
                  assertThat(window.fetchAndOp(0, at, Op.NO_OP, 0L)).isIn(0L, -1L);
                }
              }
              if (world.rank() == 1) {
                window.accumulate(0, 120, Op.REPLACE, Datatype.LONG_INT, longs(i, i));
              } else {
                window.getAccumulate(0, 120, Op.NO_OP, Datatype.LONG_INT, zeros(0), pair);
                window.flushLocal(0);
                assertThat(longsOf(pair)[1]).isEqualTo(longsOf(pair)[0]);
              }
            }
          }
        });
  }

  @Contract
  void neighbouringNarrowElementsDoNotDisturbEachOther(Fabric fabric) {
    fabric.onWindow(
        4,
        8,
        (world, window) -> {
          try (Epoch _ = window.lock(0, SHARED)) {
            for (int i = 0; i < ROUNDS; i++) {
              assertThat(window.fetchAndOp(0, world.rank(), Op.SUM, (byte) 1)).isEqualTo((byte) i);
              window.put(0, 4L + world.rank(), zeros(1).fill((byte) (i + 1)));
              window.flush(0);
            }
          }
          settle(world, window);
          if (world.rank() == 0) {
            assertBytes(window.local(), zeros(8).fill((byte) ROUNDS), "one byte for each rank");
          }
        });
  }

  @Contract
  void oneOriginsAccumulatesApplyInOrderWithoutFlushes(Fabric fabric) {
    Op[] ops = {Op.SUM, Op.PROD, Op.REPLACE, Op.BXOR, Op.NO_OP, Op.MAX};
    fabric.onWindow(
        2,
        64,
        (world, window) -> {
          SplittableRandom random = new SplittableRandom(world.rank());
          MemorySegment model = zeros(64);
          List<Runnable> checks = new ArrayList<>();
          window.lock(next(world), SHARED);
          for (int i = 0; i < ROUNDS; i++) {
            Element element = random.nextBoolean() ? Element.LONG : Element.INT;
            long at = (element == Element.LONG ? 0 : 32) + 8L * random.nextInt(2);
            Op op = ops[random.nextInt(ops.length)];
            MemorySegment operands = OpModel.samples(element, random.nextInt(1, 4), random);
            MemorySegment expected = nativeCopy(model.asSlice(at, operands.byteSize()));
            OpModel.apply(element, op, model.asSlice(at, operands.byteSize()), operands);
            if (op == Op.NO_OP || random.nextBoolean()) {
              MemorySegment old = zeros(operands.byteSize());
              window.getAccumulate(next(world), at, op, OpModel.type(element), operands, old);
              checks.add(() -> assertBytes(old, expected, "before " + op + " on " + element));
            } else {
              window.accumulate(next(world), at, op, OpModel.type(element), operands);
            }
          }
          MemorySegment last = zeros(64);
          window.flush(next(world));
          window.get(next(world), 0, last);
          window.unlock(next(world));
          checks.forEach(Runnable::run);
          assertBytes(last, model, "the last values");
        });
  }

  @Contract
  void disjointAccumulatesDoNotQueueBehindAnOpenEpoch(Fabric fabric) {
    CountDownLatch allFlushed = new CountDownLatch(4);
    double[] halves = new double[2048];
    Arrays.fill(halves, 0.5);
    MemorySegment source = MemorySegment.ofArray(halves);
    fabric.onWindow(
        4,
        4 * source.byteSize(),
        (world, window) -> {
          try (Epoch _ = window.lock(0, SHARED)) {
            for (int i = 0; i < 10; i++) {
              window.accumulate(
                  0, world.rank() * source.byteSize(), Op.SUM, Datatype.DOUBLE, source);
            }
            window.flush(0);
            allFlushed.countDown();
            allFlushed.await();
          }
          settle(world, window);
          assertThat(window.local().toArray(JAVA_DOUBLE)).containsOnly(world.rank() == 0 ? 5 : 0);
        });
  }
}

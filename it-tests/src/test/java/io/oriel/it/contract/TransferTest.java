package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.previous;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Put and get: sizes, alignments, kinds of buffer and shapes of window. */
class TransferTest {
  private static final int MARGIN = 32;

  /** Tiny sizes, and those around each power of two at which a path may change. */
  static long[] sizes() {
    LongStream powers =
        IntStream.rangeClosed(6, scaled(21, 18))
            .mapToLong(power -> 1L << power)
            .flatMap(size -> LongStream.of(size - 1, size, size + 1));
    return LongStream.concat(LongStream.of(0, 1, 2, 3, 7, 8, 9, 17), powers).toArray();
  }

  @Contract
  void movesExactlyTheBytesNamedAtEverySizeAndAlignment(Fabric fabric) {
    long[] sizes = sizes();
    fabric.onWindow(
        2,
        sizes[sizes.length - 1] + MARGIN,
        (world, window) -> {
          int turn = 0;
          for (long size : sizes) {
            for (boolean isNative : new boolean[] {false, true}) {
              int target = turn++ % 5 == 0 ? world.rank() : next(world);
              roundTrip(window, target, size, turn % 11, turn % 7, isNative);
            }
          }
        });
  }

  private static void roundTrip(
      Window window, int target, long size, int offset, int skip, boolean isNative) {
    String what = "%d bytes at %d, native %s".formatted(size, offset, isNative);
    MemorySegment expected = noise(size, size + MARGIN);
    MemorySegment source =
        isNative ? nativeCopy(noise(~size, size + skip)) : noise(~size, size + skip);
    MemorySegment result = isNative ? nativeCopy(zeros(size + MARGIN)) : zeros(size + MARGIN);
    MemorySegment expectedResult = zeros(size + MARGIN);
    MemorySegment.copy(source, skip, expectedResult, skip, size);
    window.local().copyFrom(expected);
    MemorySegment.copy(source, skip, expected, offset, size);

    window.fence();
    window.put(target, offset, source, skip, size);
    source.fill((byte) 0x55);
    window.fence();
    window.get(target, offset, result, skip, size);
    window.fence();

    assertBytes(window.local().asSlice(0, size + MARGIN), expected, "put of " + what);
    assertBytes(result, expectedResult, "get of " + what);
  }

  @Contract
  void takesEveryKindOfBuffer(Fabric fabric) {
    fabric.onWindow(
        2,
        1 << 17,
        (world, window) -> {
          try (Arena confined = Arena.ofConfined();
              Arena shared = Arena.ofShared();
              Epoch _ = window.lock(next(world), EXCLUSIVE)) {
            List<IntFunction<MemorySegment>> kinds =
                List.of(
                    bytes -> MemorySegment.ofArray(new byte[bytes]),
                    bytes -> MemorySegment.ofArray(new short[bytes / 2]),
                    bytes -> MemorySegment.ofArray(new char[bytes / 2]),
                    bytes -> MemorySegment.ofArray(new int[bytes / 4]),
                    bytes -> MemorySegment.ofArray(new float[bytes / 4]),
                    bytes -> MemorySegment.ofArray(new long[bytes / 8]),
                    bytes -> MemorySegment.ofArray(new double[bytes / 8]),
                    bytes -> MemorySegment.ofArray(new long[bytes]).asSlice(3, bytes),
                    bytes -> MemorySegment.ofBuffer(ByteBuffer.allocateDirect(bytes)),
                    confined::allocate,
                    shared::allocate);
            int seed = 0;
            for (IntFunction<MemorySegment> kind : kinds) {
              for (int bytes : new int[] {8, 1 << 17}) {
                MemorySegment source = kind.apply(bytes).copyFrom(noise(seed++, bytes));
                MemorySegment result = kind.apply(bytes);
                window.put(next(world), 0, source.asReadOnly());
                window.flush(next(world));
                window.get(next(world), 0, result);
                window.flush(next(world));
                assertBytes(result, source, source.toString());
              }
            }
          }
        });
  }

  @Contract
  void aConfinedResultIsThereWhenTheCallReturns(Fabric fabric) {
    fabric.onWindow(
        2,
        4096,
        (world, window) -> {
          window.local().copyFrom(noise(world.rank(), 4096));
          window.fence();
          try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(4096);
            window.get(next(world), 0, result);
            assertBytes(result, noise(next(world), 4096), "get");
            window.getAccumulate(
                next(world), 0, Op.NO_OP, Datatype.INT, zeros(0), result.fill((byte) 0));
            assertBytes(result, noise(next(world), 4096), "getAccumulate");
          }
          window.fence();
        });
  }

  @Contract
  void aSourceCanBeClosedAsSoonAsTheCallReturns(Fabric fabric) {
    int bytes = scaled(1 << 21, 1 << 18);
    fabric.onWindow(
        2,
        2L * bytes,
        (world, window) -> {
          try (Epoch _ = window.lock(next(world), SHARED);
              Arena arena = Arena.ofShared()) {
            MemorySegment source = arena.allocate(bytes).copyFrom(noise(1, bytes));
            window.put(next(world), 0, source);
            window.accumulate(next(world), bytes, Op.BXOR, Datatype.INT, source);
          }
          settle(world, window);
          assertBytes(window.local().asSlice(0, bytes), noise(1, bytes), "put");
          assertBytes(window.local().asSlice(bytes), noise(1, bytes), "accumulate");
        });
  }

  @Contract
  void manySmallOperationsInOneEpochAllLand(Fabric fabric) {
    int count = scaled(20_000, 1000);
    fabric.onWindow(
        3,
        8L * count,
        (world, window) -> {
          MemorySegment source = noise(world.rank(), 8L * count);
          MemorySegment result = zeros(8L * count);
          window.fence();
          for (long at = 0; at < source.byteSize(); at += 8) {
            window.put(next(world), at, source, at, 8);
          }
          window.fence();
          for (long at = 0; at < source.byteSize(); at += 8) {
            window.get(next(world), at, result, at, 8);
          }
          window.fence();
          assertBytes(window.local(), noise(previous(world), 8L * count), "puts");
          assertBytes(result, source, "gets");
        });
  }

  @Contract
  void ranksThatFloodEachOtherDoNotDeadlock(Fabric fabric) {
    int bytes = scaled(24 << 20, 1 << 20);
    fabric.onWindow(
        2,
        2L * bytes,
        (world, window) -> {
          window.local().copyFrom(noise(world.rank(), bytes));
          MemorySegment result = zeros(bytes);
          window.fence();
          window.get(next(world), 0, result);
          window.put(next(world), bytes, window.local().asSlice(0, bytes));
          window.fence();
          assertBytes(result, noise(next(world), bytes), "get");
          assertBytes(window.local().asSlice(bytes), result, "put from the window itself");
        });
  }

  @Contract
  void sizesAndDisplacementUnitsAreTheTargets(Fabric fabric) {
    long[] sizes = {0, 40, 4099, 96};
    int[] units = {2, 8, 1, 12};
    fabric.run(
        4,
        world -> {
          int me = world.rank();
          Window window =
              fabric.allocate(
                  world, sizes[me], WindowOptions.defaults().withDisplacementUnit(units[me]));
          assertBytes(window.local(), zeros(sizes[me]), "new memory");
          assertThat(window.local().address() % 64).isZero();
          window.fence();
          for (int target = 0; target < 4; target++) {
            int rank = target;
            assertThat(window.bytes(target)).isEqualTo(sizes[target]);
            assertThat(window.displacementUnit(target)).isEqualTo(units[target]);
            long end = sizes[target] / units[target];
            window.put(target, end, zeros(0));
            refused(ErrorClass.RMA_RANGE, () -> window.put(rank, end, zeros(1)));
            if (target > 0) {
              window.put(target, me, zeros(1).fill((byte) (me + 1)));
              window.accumulate(target, 4, Op.SUM, Datatype.INT, ints(5));
            }
          }
          refused(ErrorClass.RMA_RANGE, () -> window.put(1, 1L << 61, zeros(1)));
          window.fence();
          MemorySegment expected = zeros(sizes[me]);
          for (int origin = 0; origin < 4 && me > 0; origin++) {
            expected.set(JAVA_BYTE, (long) origin * units[me], (byte) (origin + 1));
            expected.set(JAVA_INT_UNALIGNED, 4L * units[me], 20);
          }
          assertBytes(window.local(), expected, "rank " + me);
          window.free();
        });
  }

  @Contract
  void windowsAreIndependentAndAlwaysStartZeroed(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (int round = 0; round < 3; round++) {
            try (Window first = fabric.allocate(world, 16);
                Window second = fabric.allocate(world, 16)) {
              first.fence();
              try (Epoch _ = second.lock(next(world), EXCLUSIVE)) {
                first.put(next(world), 0, longs(1));
                second.put(next(world), 8, longs(2));
              }
              first.fence();
              settle(world, second);
              assertThat(longsOf(first.local())).containsExactly(1, 0);
              assertThat(longsOf(second.local())).containsExactly(0, 2);
              first.local().fill((byte) -1);
              second.local().fill((byte) -1);
            }
          }
        });
  }
}

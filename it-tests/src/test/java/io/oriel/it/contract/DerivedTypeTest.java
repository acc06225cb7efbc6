package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Op;
import io.oriel.Status;
import io.oriel.Window;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Derived datatypes on the origin, the target and the result. */
class DerivedTypeTest {
  /** A type of ints, with the indices of the six that it selects, in order, worked out by hand. */
  private record Shape(long count, Datatype type, int origin, List<Integer> indices) {
    Shape(long count, Datatype type, int origin, Integer... indices) {
      this(count, type, origin, List.of(indices));
    }

    Buffer over(MemorySegment memory) {
      return new Buffer(memory, 4L * origin, count, type);
    }

    /** Memory of the filler, but for the selected ints, which count up from the first. */
    MemorySegment holding(int filler, int first) {
      int[] values = new int[INTS];
      Arrays.fill(values, filler);
      for (int i = 0; i < indices.size(); i++) {
        values[indices.get(i)] = first + i;
      }
      return ints(values);
    }
  }

  private static final int INTS = 24;
  private static final Datatype INT = Datatype.INT;
  private static final List<Shape> SHAPES =
      List.of(
          new Shape(2, INT.contiguous(3), 1, 1, 2, 3, 4, 5, 6),
          new Shape(1, INT.vector(3, 2, 5), 0, 0, 1, 5, 6, 10, 11),
          new Shape(1, INT.byteVector(2, 3, -16), 6, 6, 7, 8, 2, 3, 4),
          new Shape(
              2, INT.indexed(new long[] {1, 0, 2}, new long[] {4, 9, 1}), 0, 4, 1, 2, 8, 5, 6),
          new Shape(6, INT.resized(0, 12), 2, 2, 5, 8, 11, 14, 17),
          new Shape(
              1,
              INT.subarray(new long[] {4, 6}, new long[] {2, 3}, new long[] {1, 2}),
              0,
              8,
              9,
              10,
              14,
              15,
              16),
          new Shape(3, INT.vector(2, 1, 3).resized(0, 4), 0, 0, 3, 1, 4, 2, 5),
          new Shape(
              3,
              Datatype.struct(new Datatype.Field(8, 1, INT), new Datatype.Field(0, 1, INT)),
              0,
              2,
              0,
              5,
              3,
              8,
              6));

  @Contract
  void everyShapeMeetsEveryOther(Fabric fabric) {
    fabric.onWindow(
        2,
        4L * INTS,
        (world, window) -> {
          for (int t = 0; t < SHAPES.size(); t++) {
            for (int o = 0; o < SHAPES.size(); o += scaled(1, 3)) {
              int target = (t + o) % 4 == 0 ? world.rank() : next(world);
              meet(
                  window,
                  target,
                  SHAPES.get(t),
                  SHAPES.get(o),
                  SHAPES.get((t + o + 1) % SHAPES.size()));
            }
          }
        });
  }

  private static void meet(Window window, int target, Shape there, Shape source, Shape result) {
    String what = "target %s, source %s, result %s".formatted(there.type, source.type, result.type);
    long at = 4L * there.origin;
    Buffer hundreds = Buffer.of(ints(100, 100, 100, 100, 100, 100), 6, INT);
    MemorySegment fetched = zeros(4L * INTS);
    MemorySegment old = zeros(4L * INTS);
    window.local().fill((byte) -1);
    window.fence();
    window.put(target, at, there.count, there.type, source.over(source.holding(7, 10)));
    window.fence();
    assertBytes(window.local(), there.holding(-1, 10), "put with " + what);
    window.get(target, at, there.count, there.type, result.over(fetched));
    window.fence();
    assertBytes(fetched, result.holding(0, 10), "get with " + what);
    window.accumulate(target, at, Op.SUM, there.count, there.type, hundreds);
    window.accumulate(target, at, Op.SUM, there.type, hundreds.memory());
    window.getAccumulate(
        target,
        at,
        Op.REPLACE,
        there.count,
        there.type,
        source.over(source.holding(7, 50)),
        result.over(old));
    window.fence();
    assertBytes(old, result.holding(0, 210), "getAccumulate with " + what);
    assertBytes(window.local(), there.holding(-1, 50), "accumulates with " + what);
  }

  @Contract
  void anEmptyTypeAccumulatesNothing(Fabric fabric) {
    Datatype empty = Datatype.INT.contiguous(0);
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          MemorySegment result = ints(7);
          Buffer none = Buffer.of(result, 0, Datatype.DOUBLE);
          window.fence();
          window.put(next(world), 99, zeros(0));
          window.accumulate(next(world), 99, Op.SUM, 2, empty, Buffer.of(ints(1), 1, empty));
          window.getAccumulate(next(world), 0, Op.MINLOC, 1, empty, none, none);
          window.fence();
          assertBytes(window.local(), zeros(8), "window");
          assertBytes(result, ints(7), "result");
        });
  }

  @Contract
  void aStridedSumReachesEverySelectedElement(Fabric fabric) {
    int count = scaled(3000, 100);
    fabric.onWindow(
        3,
        24L * count,
        (world, window) -> {
          double[] halves = new double[count];
          Arrays.fill(halves, 0.5);
          long[] indices = LongStream.range(0, count).toArray();
          try (Epoch _ = window.lock(0, SHARED)) {
            window.accumulate(0, 0, Op.SUM, Datatype.LONG.vector(count, 1, 3), longs(indices));
            window.accumulate(
                0, 8, Op.SUM, Datatype.DOUBLE.resized(0, 24), MemorySegment.ofArray(halves));
          }
          settle(world, window);
          if (world.rank() == 0) {
            LongStream expected =
                LongStream.of(indices)
                    .flatMap(i -> LongStream.of(3 * i, Double.doubleToLongBits(1.5), 0));
            assertBytes(window.local(), longs(expected.toArray()), "sums and gaps");
          }
        });
  }

  @Contract
  void typesOfVeryManyBlocks(Fabric fabric) {
    int blocks = scaled(100_000, 5000);
    SplittableRandom random = new SplittableRandom(1);
    long[] lengths = random.longs(blocks, 1, 8).toArray();
    long[] offsets =
        LongStream.range(0, blocks).map(i -> 10 * (blocks - 1 - i) + random.nextInt(3)).toArray();
    Datatype irregular = Datatype.BYTE.byteIndexed(lengths, offsets);
    MemorySegment packed = noise(1, irregular.size());
    MemorySegment expected = zeros(10L * blocks);
    long from = 0;
    for (int i = 0; i < blocks; from += lengths[i++]) {
      MemorySegment.copy(packed, from, expected, offsets[i], lengths[i]);
    }
    fabric.onWindow(
        2,
        expected.byteSize(),
        (world, window) -> {
          MemorySegment spread = zeros(expected.byteSize());
          MemorySegment column = zeros(blocks);
          window.fence();
          window.put(next(world), 0, 1, irregular, Buffer.of(packed));
          window.fence();
          window.get(next(world), 0, 1, irregular, Buffer.of(spread, 1, irregular));
          window.get(next(world), 2, 1, Datatype.BYTE.vector(blocks, 1, 10), Buffer.of(column));
          window.fence();
          assertBytes(window.local(), expected, "put");
          assertBytes(spread, expected, "get");
          for (long i = 0; i < blocks; i++) {
            assertBytes(column.asSlice(i, 1), expected.asSlice(10 * i + 2, 1), "column");
          }
        });
  }

  @Contract
  void longBlocksThatDoNotLineUp(Fabric fabric) {
    int block = scaled(300_001, 20_001);
    Datatype there = Datatype.BYTE.vector(3, 2L * block, 2L * block + 5);
    Datatype here = Datatype.BYTE.vector(2, 3L * block, 3L * block + 9);
    fabric.onWindow(
        2,
        there.extent(),
        (world, window) -> {
          MemorySegment source = noise(1, here.extent());
          source.asSlice(3L * block, 9).fill((byte) 0);
          MemorySegment fetched = zeros(here.extent());
          try (Epoch _ = window.lock(next(world), EXCLUSIVE)) {
            window.put(next(world), 0, 1, there, Buffer.of(source, 1, here));
            window.flush(next(world));
            window.get(next(world), 0, 1, there, Buffer.of(fetched, 1, here));
          }
          settle(world, window);
          assertBytes(fetched, source, "round trip");
          assertBytes(window.local().asSlice(2L * block, 5), zeros(5), "gap");
          assertBytes(
              window.local().asSlice(2L * block + 5, block),
              source.asSlice(2L * block, block),
              "second block");
        });
  }

  @Contract
  void aLayoutsPaddingIsLeftAloneByPutsAndMessages(Fabric fabric) {
    Datatype particle =
        Datatype.of(
            MemoryLayout.structLayout(JAVA_SHORT, MemoryLayout.paddingLayout(6), JAVA_DOUBLE));
    MemorySegment source = noise(1, 48);
    MemorySegment expected = noise(1, 48);
    for (long at = 2; at < 48; at += 16) {
      expected.asSlice(at, 6).fill((byte) 0);
    }
    fabric.onWindow(
        2,
        48,
        (world, window) -> {
          window.fence();
          window.put(next(world), 0, 3, particle, Buffer.of(source, 3, particle));
          window.fence();
          assertBytes(window.local(), expected, "put");
          Buffer received = Buffer.of(zeros(48), 3, particle);
          Status status =
              world.sendRecv(
                  next(world), 0, Buffer.of(source, 3, particle), next(world), 0, received);
          assertThat(status.bytes()).isEqualTo(30);
          assertThat(status.count(particle)).isEqualTo(3);
          assertBytes(received.memory(), expected, "message");
        });
  }
}

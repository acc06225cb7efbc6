package io.oriel.it.contract;

import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** What each accumulate-class call computes, against {@link OpModel}. */
class AccumulateTest {
  private static final List<Element> PRIMITIVES =
      List.of(
          Element.BOOLEAN,
          Element.BYTE,
          Element.SHORT,
          Element.CHAR,
          Element.INT,
          Element.LONG,
          Element.FLOAT,
          Element.DOUBLE);

  /** A stretch of the window with its own element, operation and data. */
  private record Cell(
      Element element, Op op, long offset, MemorySegment before, MemorySegment operands) {
    MemorySegment after() {
      MemorySegment after = nativeCopy(before);
      OpModel.apply(element, op, after, operands);
      return after;
    }

    void check(MemorySegment actual, MemorySegment expected) {
      assertBytes(actual, expected, "%s on %s at %d".formatted(op, element, offset));
    }
  }

  /** Issues a cell's operation. The old elements are in the result by the next fence, if at all. */
  private interface Issue {
    Optional<MemorySegment> call(Window window, int target, Cell cell);
  }

  @Contract
  void accumulateMatchesTheModel(Fabric fabric) {
    List<Cell> cells = cells(List.of(Element.values()), scaled(41, 7), 1);
    cells.removeIf(cell -> cell.op == Op.NO_OP);
    check(
        fabric,
        cells,
        (window, target, cell) -> {
          window.accumulate(
              target, cell.offset, cell.op, OpModel.type(cell.element), cell.operands);
          return Optional.empty();
        });
  }

  @Contract
  void getAccumulateMatchesTheModel(Fabric fabric) {
    check(fabric, cells(List.of(Element.values()), scaled(41, 7), 1), AccumulateTest::fetchAll);
  }

  @Contract
  void longArraysMatchTheModel(Fabric fabric) {
    List<Cell> cells = cells(List.of(Element.LONG, Element.SHORT), scaled(2100, 70), 1);
    cells.removeIf(cell -> !EnumSet.of(Op.SUM, Op.MAX, Op.REPLACE, Op.NO_OP).contains(cell.op));
    cells.add(cell(Element.DOUBLE_INT, Op.MAXLOC, end(cells) + 3, scaled(70_001, 5001)));
    cells.add(cell(Element.INT, Op.SUM, end(cells), scaled(300_001, 20_001)));
    check(fabric, cells, AccumulateTest::fetchAll);
  }

  /** Long enough for vectors, with a tail that is not a whole one. */
  @Contract
  void longSumsOfEveryElementMatchTheModel(Fabric fabric) {
    List<Cell> cells = new ArrayList<>(List.of(cell(Element.BYTE, Op.SUM, 0, 1)));
    for (Element element : Element.values()) {
      if (element.supports(Op.SUM)) {
        cells.add(cell(element, Op.SUM, end(cells), 1024 / element.bytes() + 3));
      }
    }
    check(fabric, cells, AccumulateTest::fetchAll);
  }

  @Contract
  void wideElementsSurviveFrameAndStripeBoundaries(Fabric fabric) {
    List<Cell> cells = new ArrayList<>();
    cells.add(cell(Element.LONG_DOUBLE, Op.SUM, 5, 2100));
    cells.add(cell(Element.FLOAT_COMPLEX, Op.SUM, end(cells) + 4, 4200));
    cells.add(cell(Element.DOUBLE_COMPLEX, Op.PROD, end(cells) + 8, 2100));
    cells.add(cell(Element.LONG_DOUBLE_COMPLEX, Op.PROD, end(cells) + 3, 2100));
    cells.add(cell(Element.LONG_DOUBLE_INT, Op.MINLOC, end(cells) + 9, 2100));
    check(fabric, cells, AccumulateTest::fetchAll);
  }

  @Contract
  void singleElementsMatchTheModel(Fabric fabric) {
    check(fabric, cells(List.of(Element.values()), 1, 1), AccumulateTest::fetchAll);
  }

  @Contract
  void fetchAndOpMatchesTheModel(Fabric fabric) {
    check(
        fabric,
        cells(PRIMITIVES, 1, scaled(4, 1)),
        (window, target, cell) -> Optional.of(fetchAndOp(window, target, cell)));
  }

  @Contract
  void compareAndSwapComparesBits(Fabric fabric) {
    fabric.onWindow(
        2,
        256,
        (world, window) -> {
          int peer = next(world);
          window.lockAll();
          for (long at : new long[] {0, 67}) {
            swapIntegers(window, peer, at);
            swapOthers(window, peer, at + 16);
          }
          swapIntegers(window, world.rank(), 160);
          swapOthers(window, world.rank(), 176);
          window.unlockAll();
          settle(world, window);
          for (long at : new long[] {0, 67, 160}) {
            MemorySegment local = window.local().asSlice(at);
            assertThat(local.get(JAVA_LONG_UNALIGNED, 0)).isEqualTo(7);
            assertThat(local.get(JAVA_INT_UNALIGNED, 8)).isEqualTo(7);
            assertThat(local.get(JAVA_SHORT_UNALIGNED, 12)).isEqualTo((short) 7);
            assertThat(local.get(JAVA_BYTE, 14)).isEqualTo((byte) 7);
            assertThat(local.get(JAVA_BYTE, 15)).isZero();
            assertThat(local.get(JAVA_DOUBLE_UNALIGNED, 16)).isEqualTo(2.5);
            assertThat(local.get(JAVA_FLOAT_UNALIGNED, 24)).isEqualTo(2.5f);
            assertThat(local.get(JAVA_CHAR_UNALIGNED, 28)).isEqualTo('x');
            assertThat(local.get(JAVA_BOOLEAN, 30)).isTrue();
          }
        });
  }

  /** For each width: a swap that succeeds, one that fails, and one from a negative value. */
  private static void swapIntegers(Window window, int target, long at) {
    long[][] steps = {{0, -2, 0}, {0, 9, -2}, {-2, 7, -2}};
    for (long[] step : steps) {
      int expected = (int) step[0];
      int fresh = (int) step[1];
      assertThat(
              new long[] {
                window.compareAndSwap(target, at, step[0], step[1]),
                window.compareAndSwap(target, at + 8, expected, fresh),
                window.compareAndSwap(target, at + 12, (short) expected, (short) fresh),
                window.compareAndSwap(target, at + 14, (byte) expected, (byte) fresh)
              })
          .containsOnly(step[2]);
    }
  }

  private static void swapOthers(Window window, int target, long at) {
    assertThat(window.compareAndSwap(target, at, -0.0, 1.0)).isZero();
    assertThat(window.compareAndSwap(target, at, 0.0, Double.NaN)).isZero();
    assertThat(window.compareAndSwap(target, at, Double.NaN, 2.5)).isNaN();
    assertThat(window.compareAndSwap(target, at + 8, -0f, 1f)).isZero();
    assertThat(window.compareAndSwap(target, at + 8, 0f, Float.NaN)).isZero();
    assertThat(window.compareAndSwap(target, at + 8, Float.NaN, 2.5f)).isNaN();
    assertThat(window.compareAndSwap(target, at + 12, '\0', '\uffff')).isEqualTo('\0');
    assertThat(window.compareAndSwap(target, at + 12, '\uffff', 'x')).isEqualTo('\uffff');
    assertThat(window.compareAndSwap(target, at + 14, true, true)).isFalse();
    assertThat(window.compareAndSwap(target, at + 14, false, true)).isFalse();
    assertThat(window.compareAndSwap(target, at + 14, false, false)).isTrue();
  }

  @Contract
  void undefinedOperationsAreRefused(Fabric fabric) {
    fabric.onWindow(
        2,
        16,
        (world, window) -> {
          window.fence();
          for (Element element : Element.values()) {
            Datatype type = OpModel.type(element);
            for (Op op : Op.values()) {
              if (!OpModel.defines(element, op)) {
                Cell cell = cell(element, op, 0, 1);
                refused(
                    ErrorClass.OP,
                    () -> window.accumulate(1, 0, op, type, cell.operands),
                    op,
                    element);
                refused(ErrorClass.OP, () -> fetchAll(window, 1, cell), op, element);
                if (PRIMITIVES.contains(element)) {
                  refused(ErrorClass.OP, () -> fetchAndOp(window, 1, cell), op, element);
                }
              }
            }
            refused(
                ErrorClass.OP, () -> window.accumulate(1, 0, Op.NO_OP, type, zeros(16)), "NO_OP");
          }
          window.fence();
          assertBytes(window.local(), zeros(16), "after refusals");
        });
  }

  /** Runs the cells against a peer and against the rank itself; no other byte may change. */
  private static void check(Fabric fabric, List<Cell> cells, Issue issue) {
    fabric.onWindow(
        2,
        end(cells),
        (world, window) -> {
          for (int origin = 0; origin < 2; origin++) {
            MemorySegment expected = noise(0, end(cells));
            window.local().copyFrom(expected);
            for (Cell cell : cells) {
              window.local().asSlice(cell.offset).copyFrom(cell.before);
              expected.asSlice(cell.offset).copyFrom(cell.after());
            }
            window.fence();
            List<Optional<MemorySegment>> results =
                world.rank() == origin
                    ? cells.stream().map(cell -> issue.call(window, 1, cell)).toList()
                    : List.of();
            window.fence();
            for (int i = 0; i < results.size(); i++) {
              Cell cell = cells.get(i);
              results.get(i).ifPresent(old -> cell.check(old, cell.before));
            }
            if (world.rank() == 1) {
              for (Cell cell : cells) {
                cell.check(
                    window.local().asSlice(cell.offset, cell.before.byteSize()), cell.after());
              }
              assertBytes(window.local(), expected, "between the cells");
            }
          }
        });
  }

  private static List<Cell> cells(List<Element> elements, int count, int repeats) {
    List<Cell> cells = new ArrayList<>();
    for (Element element : elements) {
      for (Op op : Op.values()) {
        for (int i = 0; i < 2 * repeats && OpModel.defines(element, op); i++) {
          int misalignment = i % 2 == 0 ? 0 : 1 + cells.size() % 7;
          cells.add(cell(element, op, end(cells) + misalignment, count));
        }
      }
    }
    return cells;
  }

  private static Cell cell(Element element, Op op, long offset, int count) {
    SplittableRandom random = new SplittableRandom(offset);
    MemorySegment before = OpModel.samples(element, count, random);
    return new Cell(element, op, offset, before, OpModel.samples(element, count, random));
  }

  /** An aligned offset some way past the last cell. */
  private static long end(List<Cell> cells) {
    return cells.isEmpty()
        ? 0
        : (cells.getLast().offset + cells.getLast().before.byteSize() + 31) & -16;
  }

  private static Optional<MemorySegment> fetchAll(Window window, int target, Cell cell) {
    MemorySegment old = noise(1, cell.before.byteSize());
    MemorySegment source = cell.op == Op.NO_OP ? MemorySegment.NULL : cell.operands;
    window.getAccumulate(target, cell.offset, cell.op, OpModel.type(cell.element), source, old);
    return Optional.of(old);
  }

  private static MemorySegment fetchAndOp(Window window, int target, Cell cell) {
    MemorySegment in = nativeCopy(cell.operands);
    MemorySegment old = nativeCopy(zeros(in.byteSize()));
    long at = cell.offset;
    Op op = cell.op;
    switch (cell.element) {
      case BOOLEAN ->
          old.set(JAVA_BOOLEAN, 0, window.fetchAndOp(target, at, op, in.get(JAVA_BOOLEAN, 0)));
      case BYTE -> old.set(JAVA_BYTE, 0, window.fetchAndOp(target, at, op, in.get(JAVA_BYTE, 0)));
      case SHORT ->
          old.set(JAVA_SHORT, 0, window.fetchAndOp(target, at, op, in.get(JAVA_SHORT, 0)));
      case CHAR -> old.set(JAVA_CHAR, 0, window.fetchAndOp(target, at, op, in.get(JAVA_CHAR, 0)));
      case INT -> old.set(JAVA_INT, 0, window.fetchAndOp(target, at, op, in.get(JAVA_INT, 0)));
      case LONG -> old.set(JAVA_LONG, 0, window.fetchAndOp(target, at, op, in.get(JAVA_LONG, 0)));
      case FLOAT ->
          old.set(JAVA_FLOAT, 0, window.fetchAndOp(target, at, op, in.get(JAVA_FLOAT, 0)));
      case DOUBLE ->
          old.set(JAVA_DOUBLE, 0, window.fetchAndOp(target, at, op, in.get(JAVA_DOUBLE, 0)));
      default -> throw new IllegalArgumentException(cell.element + " is not a Java primitive");
    }
    return old;
  }
}

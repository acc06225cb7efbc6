package io.oriel.it.contract;

import static io.oriel.Assertion.NOCHECK;
import static io.oriel.Assertion.NOPRECEDE;
import static io.oriel.Assertion.NOPUT;
import static io.oriel.Assertion.NOSTORE;
import static io.oriel.Assertion.NOSUCCEED;
import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.oriel.Assertion;
import io.oriel.AttributeKey;
import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Wrong arguments and epochs: the class, the message, and that the call changed nothing. */
class RefusalTest {
  private static final String GRID = Fabric.WINDOW;

  /** A call that moves the eight bytes of a buffer. */
  private interface Access {
    void at(int target, long offset, MemorySegment buffer);
  }

  private record Named(String name, Access access) {
    Runnable at(int target, long offset) {
      return () -> access.at(target, offset, longs(1));
    }
  }

  private static List<Named> writes(Window w) {
    Datatype type = Datatype.LONG;
    return List.of(
        new Named("put", w::put),
        new Named("put", (t, at, b) -> w.put(t, at, b, 0, 8)),
        new Named("put", (t, at, b) -> w.put(t, at, 1, type, Buffer.of(b))),
        new Named("rput", w::rput),
        new Named("accumulate", (t, at, b) -> w.accumulate(t, at, Op.SUM, type, b)),
        new Named("accumulate", (t, at, b) -> w.accumulate(t, at, Op.SUM, type, b, 0, 8)),
        new Named(
            "accumulate",
            (t, at, b) -> w.accumulate(t, at, Op.SUM, 1, type, Buffer.of(b, 1, type))),
        new Named("raccumulate", (t, at, b) -> w.raccumulate(t, at, Op.SUM, type, b)),
        new Named(
            "getAccumulate", (t, at, b) -> w.getAccumulate(t, at, Op.SUM, type, b, longs(0))));
  }

  private static List<Named> reads(Window w) {
    Datatype type = Datatype.LONG;
    return List.of(
        new Named("get", w::get),
        new Named("get", (t, at, b) -> w.get(t, at, b, 0, 8)),
        new Named("get", (t, at, b) -> w.get(t, at, 1, type, Buffer.of(b))),
        new Named("rget", w::rget),
        new Named("getAccumulate", (t, at, b) -> w.getAccumulate(t, at, Op.SUM, type, longs(1), b)),
        new Named(
            "rgetAccumulate", (t, at, b) -> w.rgetAccumulate(t, at, Op.SUM, type, longs(1), b)));
  }

  private static List<Named> operations(Window w) {
    List<Named> all = new ArrayList<>(writes(w));
    all.addAll(reads(w));
    all.add(new Named("fetchAndOp", (t, at, _) -> w.fetchAndOp(t, at, Op.SUM, 1L)));
    all.add(new Named("compareAndSwap", (t, at, _) -> w.compareAndSwap(t, at, 0L, 1L)));
    return all;
  }

  /** Runs the refusals on both ranks; then the window must be untouched, and work. */
  private static void leavesNoTrace(Fabric fabric, Fabric.WindowBody refusals) {
    fabric.onWindow(
        2,
        61,
        (world, window) -> {
          refusals.run(world, window);
          settle(world, window);
          assertBytes(window.local(), zeros(61), "after the refusals");
          world.barrier();
          try (Epoch _ = window.lock(next(world), EXCLUSIVE)) {
            window.put(next(world), 53, longs(9));
          }
          settle(world, window);
          assertThat(longAt(window, 53)).isEqualTo(9);
          window.free();
        });
  }

  /** Arguments are checked first, so their errors are the same with an epoch and without. */
  private static void inAndOutOfAnEpoch(Fabric fabric, Consumer<Window> refusals) {
    leavesNoTrace(
        fabric,
        (_, window) -> {
          refusals.accept(window);
          try (Epoch _ = window.lockAll()) {
            refusals.accept(window);
          }
        });
  }

  @Contract
  void targetsAndOffsets(Fabric fabric) {
    inAndOutOfAnEpoch(
        fabric,
        window -> {
          for (Named call : operations(window)) {
            refused(ErrorClass.RANK, call.at(7, 0), call.name, GRID, 7);
            refused(ErrorClass.RANK, call.at(2, 0), call.name, GRID, 2);
            refused(ErrorClass.RANK, call.at(-1, 0), call.name, GRID, -1);
            refused(ErrorClass.RMA_RANGE, call.at(1, 54), call.name, GRID, "rank 1", 54, 8, 61);
            refused(ErrorClass.RMA_RANGE, call.at(1, 1L << 32), call.name, 1L << 32);
            refused(ErrorClass.RMA_RANGE, call.at(1, Long.MAX_VALUE - 3), call.name);
            // MPI leaves the class of a negative displacement open between these two.
            assertThat(catchThrowableOfType(OrielException.class, call.at(1, -8)::run))
                .hasMessageContainingAll(call.name, "-8")
                .extracting(OrielException::errorClass)
                .isEqualTo(ErrorClass.DISP);
          }
          for (IntConsumer call :
              List.<IntConsumer>of(
                  rank -> window.lock(rank, SHARED),
                  window::unlock,
                  window::flush,
                  window::flushLocal,
                  window::bytes,
                  window::displacementUnit,
                  window::sharedQuery)) {
            refused(ErrorClass.RANK, () -> call.accept(7), GRID, 7);
            refused(ErrorClass.RANK, () -> call.accept(-1), GRID, -1);
          }
        });
  }

  @Contract
  void aGetOfEightBytesFromAWindowOfTwo(Fabric fabric) {
    fabric.onWindow(
        2,
        2,
        (world, window) -> {
          window.local().fill((byte) 3);
          window.fence();
          MemorySegment result = zeros(8);
          refused(ErrorClass.RMA_RANGE, () -> window.get(next(world), 0, result), "get", 0, 8, 2);
          window.get(next(world), 0, result, 0, 2);
          window.fence();
          assertThat(result.toArray(JAVA_BYTE)).containsExactly(3, 3, 0, 0, 0, 0, 0, 0);
        });
  }

  @Contract
  void buffers(Fabric fabric) {
    MemorySegment closed;
    try (Arena arena = Arena.ofShared()) {
      closed = arena.allocate(8, 8);
    }
    try (Arena elsewhere = Arena.ofConfined()) {
      MemorySegment foreign = elsewhere.allocate(8, 8);
      inAndOutOfAnEpoch(
          fabric,
          window -> {
            for (Named call :
                Stream.concat(writes(window).stream(), reads(window).stream()).toList()) {
              refused(ErrorClass.BUFFER, () -> call.access.at(1, 0, closed), call.name, GRID);
              refused(ErrorClass.BUFFER, () -> call.access.at(1, 0, foreign), call.name, GRID);
            }
            for (Named call : reads(window)) {
              refused(
                  ErrorClass.BUFFER, () -> call.access.at(1, 0, longs(0).asReadOnly()), call.name);
            }
            MemorySegment buffer = noise(1, 24);
            refused(ErrorClass.BUFFER, () -> window.put(1, 0, buffer, 17, 8), "put", 17, 24);
            refused(ErrorClass.BUFFER, () -> window.get(1, 0, buffer, -1, 8), "get", -1);
            refused(ErrorClass.BUFFER, () -> window.get(1, 0, buffer, Long.MAX_VALUE, 8), "get");
            refused(
                ErrorClass.BUFFER,
                () -> window.accumulate(1, 0, Op.SUM, Datatype.INT, buffer, 20, 8));
          });
    }
  }

  @Contract
  void countsAndTypes(Fabric fabric) {
    Datatype mixed =
        Datatype.struct(
            new Datatype.Field(0, 1, Datatype.INT), new Datatype.Field(4, 1, Datatype.FLOAT));
    Buffer twoInts = Buffer.of(ints(1, 1), 2, Datatype.INT);
    inAndOutOfAnEpoch(
        fabric,
        window -> {
          refused(ErrorClass.COUNT, () -> window.put(1, 0, longs(1), 0, -3), "put", GRID, -3);
          refused(ErrorClass.COUNT, () -> window.get(1, 0, -3, Datatype.INT, twoInts), "get", -3);
          refused(
              ErrorClass.COUNT,
              () -> window.accumulate(1, 0, Op.SUM, Datatype.INT, noise(1, 7)),
              7);
          refused(ErrorClass.TYPE, () -> window.put(1, 0, 3, Datatype.INT, twoInts), "put", 12, 8);
          refused(ErrorClass.TYPE, () -> window.get(1, 0, 1, Datatype.INT, twoInts), "get", 4, 8);
          refused(
              ErrorClass.TYPE, () -> window.put(1, 0, 2, Datatype.FLOAT, twoInts), "INT", "FLOAT");
          refused(
              ErrorClass.RMA_RANGE,
              () -> window.put(1, 0, 1, Datatype.INT.vector(2, 1, 15), twoInts),
              61);
          refused(
              ErrorClass.RMA_RANGE,
              () -> window.put(1, 0, 1, Datatype.INT.vector(2, 1, -1), twoInts));
          // The Javadoc allows either class for accumulates whose sides are not of one element.
          for (Runnable call :
              List.<Runnable>of(
                  () -> window.accumulate(1, 0, Op.SUM, mixed, longs(1)),
                  () -> window.accumulate(1, 0, Op.SUM, 2, Datatype.FLOAT, twoInts),
                  () -> window.accumulate(1, 0, Op.SUM, 8, Datatype.BYTE, twoInts))) {
            assertThat(catchThrowableOfType(OrielException.class, call::run).errorClass())
                .isIn(ErrorClass.TYPE, ErrorClass.OP);
          }
          refused(
              ErrorClass.TYPE,
              () ->
                  window.getAccumulate(
                      1, 0, Op.SUM, 2, Datatype.INT, twoInts, Buffer.of(ints(0), 1, Datatype.INT)));
        });
  }

  @Contract
  void assertions(Fabric fabric) {
    inAndOutOfAnEpoch(
        fabric,
        window -> {
          Group all = window.group();
          refused(ErrorClass.ASSERT, () -> window.fence(NOSTORE, NOCHECK), "fence", GRID, NOCHECK);
          for (Assertion wrong : EnumSet.complementOf(EnumSet.of(NOCHECK))) {
            refused(ErrorClass.ASSERT, () -> window.lock(1, SHARED, wrong), "lock", GRID, wrong);
            refused(
                ErrorClass.ASSERT, () -> window.lockAll(NOCHECK, wrong), "lockAll", GRID, wrong);
            refused(ErrorClass.ASSERT, () -> window.start(all, wrong), "start", GRID, wrong);
          }
          for (Assertion wrong : EnumSet.of(NOPRECEDE, NOSUCCEED)) {
            refused(ErrorClass.ASSERT, () -> window.post(all, wrong), "post", GRID, wrong);
          }
          refused(ErrorClass.GROUP, () -> window.post(Group.world(3)), "post", GRID);
          refused(ErrorClass.GROUP, () -> window.start(Group.world(3)), "start", GRID);
        });
  }

  private static Map<String, Runnable> synchronizations(Window window) {
    return Map.ofEntries(
        Map.entry("fence", window::fence),
        Map.entry("lock", () -> window.lock(1, SHARED)),
        Map.entry("lockAll", window::lockAll),
        Map.entry("unlock", () -> window.unlock(1)),
        Map.entry("unlockAll", window::unlockAll),
        Map.entry("flush", () -> window.flush(1)),
        Map.entry("flushAll", window::flushAll),
        Map.entry("flushLocal", () -> window.flushLocal(1)),
        Map.entry("flushLocalAll", window::flushLocalAll),
        Map.entry("post", () -> window.post(Group.EMPTY)),
        Map.entry("start", () -> window.start(Group.EMPTY)),
        Map.entry("complete", window::complete),
        Map.entry("await", window::await),
        Map.entry("test", window::test),
        Map.entry("free", window::free));
  }

  private static void outOfSequence(Window window, String... calls) {
    for (String call : calls) {
      refused(ErrorClass.RMA_SYNC, synchronizations(window).get(call), call, GRID);
    }
  }

  private static void noAccessTo(Window window, int target) {
    for (Named call : operations(window)) {
      refused(ErrorClass.RMA_SYNC, call.at(target, 0), call.name, GRID, "rank " + target);
    }
  }

  private static void noRequests(Window window) {
    operations(window).stream()
        .filter(call -> call.name.startsWith("r"))
        .forEach(call -> refused(ErrorClass.RMA_SYNC, call.at(1, 0), call.name));
  }

  @Contract
  void passiveEpochsOutOfSequence(Fabric fabric) {
    leavesNoTrace(
        fabric,
        (_, window) -> {
          noAccessTo(window, 1);
          outOfSequence(window, "unlock", "unlockAll", "complete", "await", "test");
          outOfSequence(window, "flush", "flushAll", "flushLocal", "flushLocalAll");
          window.sync();
          try (Epoch _ = window.lock(0, SHARED)) {
            noAccessTo(window, 1);
            outOfSequence(window, "unlock", "flush", "flushLocal", "unlockAll", "lockAll");
            outOfSequence(window, "fence", "start", "complete", "free");
            window.lock(1, SHARED);
            outOfSequence(window, "lock");
            window.unlock(1);
            noAccessTo(window, 1);
          }
          try (Epoch _ = window.lockAll()) {
            outOfSequence(
                window, "lock", "lockAll", "unlock", "fence", "start", "complete", "free");
          }
          Epoch ended = window.lock(1, EXCLUSIVE);
          window.unlock(1);
          ended.close();
          noAccessTo(window, 0);
        });
  }

  @Contract
  void activeEpochsOutOfSequence(Fabric fabric) {
    leavesNoTrace(
        fabric,
        (world, window) -> {
          window.fence();
          window.put(1, 8L * world.rank(), longs(0));
          outOfSequence(window, "lock", "lockAll", "start", "free", "flush", "flushAll", "unlock");
          refused(ErrorClass.RMA_SYNC, () -> window.fence(NOPRECEDE), "fence", NOPRECEDE);
          noRequests(window);
          window.fence(NOSUCCEED);
          noAccessTo(window, 1);

          // A refused operation does not make a fence count as open.
          window.fence();
          refused(ErrorClass.RMA_RANGE, () -> window.put(1, 60, longs(1)));
          window.lock(1, SHARED).close();
          world.barrier();

          window.post(world.rank() == 1 ? world.group() : Group.EMPTY);
          outOfSequence(window, "post", "fence", "free");
          try (Epoch _ = window.start(world.group().include(1))) {
            noAccessTo(window, 0);
            noRequests(window);
            outOfSequence(window, "start", "lock", "lockAll", "flush", "unlock", "fence", "free");
          }
          window.await();
          outOfSequence(window, "complete", "await", "test");
          noAccessTo(window, 1);
        });
  }

  @Contract
  void locksOnAWindowThatPromisedNone(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = fabric.allocate(world, 8, WindowOptions.named(GRID).withNoLocks());
          refused(ErrorClass.RMA_SYNC, window::lockAll, "lockAll", GRID, "no_locks");
          refused(ErrorClass.RMA_SYNC, () -> window.lock(1, SHARED), "lock", GRID, "no_locks");
          refused(ErrorClass.ASSERT, () -> window.lockAll(NOPUT));
          window.fence();
          window.put(next(world), 0, longs(1));
          window.fence();
          assertThat(longAt(window, 0)).isOne();
          window.close();
          refused(ErrorClass.WIN, () -> window.lockAll(NOPUT));
        });
  }

  @Contract
  void callsOnAClosedOrFreedWindow(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (Consumer<Window> end : List.<Consumer<Window>>of(Window::close, Window::free)) {
            Window window = fabric.allocate(world, 8);
            end.accept(window);
            for (Named call : operations(window)) {
              refused(ErrorClass.WIN, call.at(1, 0), call.name, GRID);
            }
            synchronizations(window)
                .forEach((name, call) -> refused(ErrorClass.WIN, call, name, GRID));
            refused(ErrorClass.WIN, window::sync);
            refused(ErrorClass.WIN, window::local);
            refused(ErrorClass.WIN, () -> window.attribute(AttributeKey.SIZE));
            refused(ErrorClass.WIN, () -> window.sharedQuery(0));
            window.close();
          }
        });
  }

  @Contract
  void oneRanksWrongArgumentFailsACreationOnAll(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          boolean wrong = world.rank() == 1;
          WindowOptions options = WindowOptions.named(GRID);
          refused(
              ErrorClass.SIZE, () -> world.allocateWindow(wrong ? -5 : 8, options), -5, "rank 1");
          refused(
              ErrorClass.DISP,
              () -> world.allocateWindow(8, options.withDisplacementUnit(wrong ? 0 : 1)),
              0);
          refused(
              ErrorClass.INFO_VALUE,
              () -> world.allocateWindow(8, options.withInfo("no_locks", wrong ? "maybe" : "true")),
              "no_locks",
              "maybe");
          refused(
              ErrorClass.NO_MEM,
              () -> world.allocateWindow(wrong ? 1L << 50 : 8, options),
              "rank 1");
          refused(
              ErrorClass.NO_MEM, () -> world.allocateWindow(wrong ? Long.MAX_VALUE : 8, options));
          try (Arena arena = Arena.ofConfined()) {
            refused(
                ErrorClass.BUFFER,
                () -> world.createWindow(wrong ? arena.allocate(8) : longs(0), options),
                "confined");
          }
          refused(
              ErrorClass.BUFFER,
              () -> world.createWindow(wrong ? longs(0).asReadOnly() : longs(0), options));
          fabric.allocate(world, 8).free();
        });
  }
}

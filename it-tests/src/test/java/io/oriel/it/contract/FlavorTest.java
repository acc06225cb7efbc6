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
import static io.oriel.it.contract.Data.intsOf;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Allocated, created, dynamic and shared windows. */
class FlavorTest {
  @Contract
  void everyKindOfMemoryGivesTheSameAnswers(Fabric fabric) {
    int bytes = 40 + 70_000;
    fabric.run(
        3,
        world -> {
          try (Arena shared = Arena.ofShared()) {
            List<Supplier<MemorySegment>> kinds =
                List.of(
                    () -> zeros(bytes),
                    () -> longs(new long[bytes / 8]),
                    () -> shared.allocate(bytes, 8),
                    () -> Arena.ofAuto().allocate(bytes, 8),
                    () -> Arena.ofAuto().allocate(bytes + 3L, 8).asSlice(3),
                    () -> Arena.global().allocate(bytes, 8));
            exercise(world, fabric.allocate(world, bytes));
            exercise(world, world.allocateSharedWindow(bytes, WindowOptions.defaults()));
            for (int kind = 0; kind < kinds.size(); kind++) {
              exercise(world, fabric.create(world, kinds.get(kind).get()));
            }
            exercise(world, fabric.create(world, kinds.get(3 - world.rank()).get()));
          }
        });
  }

  private static void exercise(Communicator world, Window window) {
    long bulk = window.local().byteSize() - 40;
    MemorySegment fetched = zeros(bulk);
    window.fence();
    window.put(next(world), 40, noise(world.rank(), bulk));
    window.fence();
    try (Epoch _ = window.lockAll()) {
      window.get(next(world), 40, fetched);
      for (int i = 0; i < scaled(20, 3); i++) {
        window.accumulate(0, 0, Op.SUM, Datatype.LONG, longs(1));
        window.fetchAndOp(0, 8, Op.SUM, 1L);
        window.accumulate(0, 16, Op.SUM, Datatype.DOUBLE, MemorySegment.ofArray(new double[] {1}));
        window.fetchAndOp(0, 24, Op.SUM, 1);
      }
      window.compareAndSwap(0, 32, 0L, 9L);
    }
    try (Epoch _ = window.lock(0, EXCLUSIVE)) {
      window.accumulate(0, 28, Op.SUM, Datatype.INT, ints(2));
    }
    settle(world, window);
    MemorySegment local = window.local();
    assertBytes(fetched, noise(world.rank(), bulk), "get");
    assertBytes(local.asSlice(40), noise(previous(world), bulk), "put");
    if (world.rank() == 0) {
      int total = 3 * scaled(20, 3);
      assertThat(longsOf(local.asSlice(0, 16))).containsOnly(total);
      assertThat(local.get(JAVA_DOUBLE_UNALIGNED, 16)).isEqualTo((double) total);
      assertThat(intsOf(local.asSlice(24, 8))).containsExactly(total, 6);
      assertThat(longAt(window, 32)).isEqualTo(9);
    }
    window.free();
  }

  @Contract
  void aCreatedWindowIsExactlyTheCallersMemory(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          MemorySegment whole = nativeCopy(longs(1, 2, 3));
          Window window =
              fabric.create(world, world.rank() == 2 ? MemorySegment.NULL : whole.asSlice(8, 8));
          window.fence();
          if (world.rank() == 2) {
            refused(ErrorClass.RMA_RANGE, () -> window.put(0, 1, longs(9)));
            assertThat(window.fetchAndOp(0, 0, Op.SUM, 5L)).isEqualTo(2);
            window.put(1, 0, longs(7));
          }
          window.fence();
          window.free();
          assertThat(longsOf(whole)).containsExactly(1, world.rank() == 2 ? 2 : 7, 3);
        });
  }

  @Contract
  void memoryClosedUnderAWindowIsAnErrorAndNotACrash(Fabric fabric) {
    Throwable failure =
        fabric.failureOf(
            2,
            world -> {
              Window window;
              try (Arena arena = Arena.ofShared()) {
                window = fabric.create(world, arena.allocate(8, 8));
              }
              world.barrier();
              try (Epoch _ = window.lock(next(world), SHARED)) {
                window.put(next(world), 0, longs(1));
              }
              window.free();
            });
    assertThat(failure).isInstanceOf(OrielException.class).hasMessageContaining(Fabric.WINDOW);
  }

  @Contract
  void attachedRegionsAreReachedByTheirOffsets(Fabric fabric) {
    int count = scaled(1000, 200);
    fabric.run(
        2,
        world -> {
          Window window = fabric.dynamic(world);
          List<MemorySegment> regions =
              IntStream.range(0, count)
                  .mapToObj(i -> i % 3 == 0 ? longs(i, 0) : nativeCopy(longs(i, 0)))
                  .toList();
          long[] mine = regions.stream().mapToLong(window::attach).toArray();
          assertThat(mine[1]).isEqualTo(regions.get(1).address());
          long[] theirs = new long[count];
          world.sendRecv(next(world), 0, longs(mine), next(world), 0, longs(theirs));
          long[] fetched = new long[count];
          try (Epoch _ = window.lock(next(world), SHARED)) {
            for (int i = 0; i < count; i++) {
              window.get(next(world), theirs[i], longs(fetched), 8L * i, 8);
              if (i % 2 == 0) {
                window.put(next(world), theirs[i] + 8, longs(-i));
              } else {
                window.accumulate(next(world), theirs[i] + 8, Op.SUM, Datatype.LONG, longs(-i));
              }
            }
          }
          settle(world, window);
          assertThat(fetched).isEqualTo(LongStream.range(0, count).toArray());
          for (int i = 0; i < count; i++) {
            window.detach(regions.get(i));
            assertThat(longsOf(regions.get(i))).containsExactly(i, -i);
          }
          window.free();
        });
  }

  @Contract
  void detachedMemoryIsOutOfRangeUntilItIsAttachedAgain(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int peer = next(world);
          Window window = fabric.dynamic(world);
          MemorySegment whole = nativeCopy(longs(0, 0, 0));
          MemorySegment region = whole.asSlice(8, 8);
          MemorySegment address = longs(0);
          world.sendRecv(peer, 0, longs(window.attach(region)), peer, 0, address);
          long at = longsOf(address)[0];

          window.lock(peer, EXCLUSIVE);
          assertThat(window.fetchAndOp(peer, at, Op.SUM, 1L)).isZero();
          window.put(peer, at + 1, longs(-1));
          refused(ErrorClass.RMA_RANGE, () -> window.flush(peer), "rank " + peer, at + 1);
          refused(ErrorClass.RMA_RANGE, () -> window.fetchAndOp(peer, at - 8, Op.SUM, 1L));
          window.unlock(peer);
          world.barrier();
          window.detach(region);
          world.barrier();

          window.lock(peer, EXCLUSIVE);
          window.put(peer, at, longs(-1));
          window.get(peer, at, zeros(1 << 17));
          refused(ErrorClass.RMA_RANGE, () -> window.unlock(peer));
          window.fence();
          window.put(peer, at, longs(-1));
          refused(ErrorClass.RMA_RANGE, window::fence);
          assertThat(window.attach(region)).isEqualTo(region.address());
          world.barrier();

          try (Epoch _ = window.lock(peer, EXCLUSIVE)) {
            assertThat(window.fetchAndOp(peer, at, Op.SUM, 1L)).isOne();
          }
          window.free();
          assertThat(longsOf(whole)).containsExactly(0, 2, 0);
        });
  }

  /** The regions are 3 thirds of one allocation; the large size is streamed. */
  @Contract
  void anAccessMayCrossRegionsThatAdjoin(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = fabric.dynamic(world);
          for (long third : new long[] {8, 40_000}) {
            MemorySegment whole = nativeCopy(zeros(3 * third));
            IntStream.of(2, 0, 1).forEach(i -> window.attach(whole.asSlice(i * third, third)));
            int peer = next(world);
            long[] at = new long[1];
            world.sendRecv(peer, 0, longs(whole.address()), peer, 0, longs(at));
            MemorySegment fetched = zeros(3 * third);
            try (Epoch _ = window.lock(peer, EXCLUSIVE)) {
              window.put(peer, at[0], noise(1, 3 * third));
              window.flush(peer);
              window.getAccumulate(
                  peer, at[0], Op.REPLACE, Datatype.LONG, noise(2, 3 * third), fetched);
            }
            world.barrier();
            assertBytes(fetched, noise(1, 3 * third), "fetched");
            assertBytes(whole, noise(2, 3 * third), "attached");

            window.detach(whole.asSlice(third, third));
            world.barrier();
            window.lock(peer, EXCLUSIVE);
            window.put(peer, at[0] + third - 4, longs(-1));
            refused(ErrorClass.RMA_RANGE, () -> window.unlock(peer));
            world.barrier();
            assertBytes(whole, noise(2, 3 * third), "after a put into the gap");
          }
          window.free();
        });
  }

  @Contract
  void callsOfAnotherFlavorAndBadRegionsAreRefused(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, allocated) -> {
          MemorySegment memory = nativeCopy(zeros(64));
          refused(ErrorClass.RMA_FLAVOR, () -> allocated.attach(memory), "attach", Fabric.WINDOW);
          refused(ErrorClass.RMA_FLAVOR, () -> allocated.detach(memory), "detach");
          try (Window window = fabric.dynamic(world);
              Arena confined = Arena.ofConfined()) {
            refused(ErrorClass.RMA_FLAVOR, () -> window.sharedQuery(0), "sharedQuery");
            refused(ErrorClass.BUFFER, () -> window.attach(confined.allocate(8)), "confined");
            for (MemorySegment whole : List.of(memory, zeros(64))) {
              window.attach(whole.asSlice(16, 16));
              refused(ErrorClass.RMA_ATTACH, () -> window.attach(whole));
              assertThat(window.attach(whole.asSlice(0, 0))).isEqualTo(whole.address());
              window.detach(whole.asSlice(0, 0));
              refused(ErrorClass.RMA_ATTACH, () -> window.attach(whole.asSlice(31, 8)));
              refused(ErrorClass.RMA_ATTACH, () -> window.detach(whole.asSlice(32, 16)));
              window.attach(whole.asSlice(32, 16));
              window.detach(whole.asSlice(16, 16));
              refused(ErrorClass.RMA_ATTACH, () -> window.detach(whole.asSlice(16, 16)));
            }
          }
        });
  }

  @Contract
  void aSharedWindowIsLoadedAndStoredDirectly(Fabric fabric) {
    long[] sizes = {24, 0, 8, 4104};
    fabric.run(
        4,
        world -> {
          for (String apart : List.of("false", "true")) {
            WindowOptions options =
                WindowOptions.defaults().withInfo("alloc_shared_noncontig", apart);
            Window window = world.allocateSharedWindow(sizes[world.rank()], options);
            assertThat(window.info()).containsEntry("alloc_shared_noncontig", apart);
            assertThat(window.sharedQuery(world.rank()).address())
                .isEqualTo(window.local().address());
            for (int rank = 0; rank < 4; rank++) {
              assertBytes(window.sharedQuery(rank), zeros(sizes[rank]), "part " + rank);
            }
            if (apart.equals("false")) {
              assertThat(window.sharedQuery(2).address())
                  .isEqualTo(window.sharedQuery(0).address() + 24);
              assertThat(window.sharedQuery(3).address())
                  .isEqualTo(window.sharedQuery(0).address() + 32);
            }
            world.barrier();
            MemorySegment counter = window.sharedQuery(2);
            for (int i = 0; i < 10; i++) {
              try (Epoch _ = window.lock(2, EXCLUSIVE)) {
                long count = counter.get(JAVA_LONG, 0);
                LockSupport.parkNanos(100_000);
                counter.set(JAVA_LONG, 0, count + 1);
              }
            }
            window.fence();
            assertThat(counter.get(JAVA_LONG, 0)).isEqualTo(40);
            assertThat(window.fetchAndOp(2, 0, Op.NO_OP, 0L)).isEqualTo(40);
            window.fence();
            window.free();
          }
          world.allocateSharedWindow(0, WindowOptions.defaults()).free();
        });
  }

  @Contract
  void sharedQueryOfAnAllocatedWindowIsTheMemoryOrNothing(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          window.local().set(JAVA_LONG, 0, 5L + world.rank());
          settle(world, window);
          long[] seen = longsOf(window.sharedQuery(next(world)));
          if (fabric.transport().equals("shm") || seen.length > 0) {
            assertThat(seen).containsExactly(5L + next(world));
          }
        });
  }

  @Contract
  void aSharedWindowBeyondTheHostsMemoryIsRefusedAtCreation(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          long bytes = world.rank() == 0 ? 8 : 1L << 44;
          refused(
              ErrorClass.NO_MEM, () -> world.allocateSharedWindow(bytes, WindowOptions.defaults()));
          world.allocateSharedWindow(8, WindowOptions.defaults()).free();
        });
  }
}

package io.oriel.it.contract;

import static io.oriel.Assertion.NOPRECEDE;
import static io.oriel.Assertion.NOPUT;
import static io.oriel.Assertion.NOSTORE;
import static io.oriel.Assertion.NOSUCCEED;
import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.previous;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Op;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** Fence epochs. */
class FenceTest {
  @Contract
  void eachFenceCompletesItsOwnEpochAndNoLaterOne(Fabric fabric) {
    for (int ranks : new int[] {1, 2, 5}) {
      fabric.onWindow(
          ranks,
          8L * ranks,
          (world, window) -> {
            window.fence();
            for (long round = 1; round <= scaled(40, 5); round++) {
              for (int target = 0; target < ranks; target++) {
                if (round % 2 == 0) {
                  window.put(target, 8L * world.rank(), longs(round));
                } else {
                  window.accumulate(
                      target, 8L * world.rank(), Op.REPLACE, Datatype.BYTE, longs(round));
                }
              }
              window.fence();
              assertThat(longsOf(window.local())).containsOnly(round);
              window.local().fill((byte) -1);
              window.fence();
            }
          });
    }
  }

  /** On a NIC, the get could pass the accumulate, which goes to the target's agent. */
  @Contract
  void aGetSeesTheLastEpochsAccumulate(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          MemorySegment one = MemorySegment.ofArray(new double[] {1});
          double[] seen = {0};
          window.fence();
          for (int round = 1; round <= scaled(40, 10); round++) {
            window.accumulate(next(world), 0, Op.SUM, Datatype.DOUBLE, one);
            window.fence();
            window.get(next(world), 0, MemorySegment.ofArray(seen));
            window.fence();
            assertThat(seen).containsExactly(round);
          }
        });
  }

  /** Unwoken, a sleeper looks again only each second, and this would run into the time-out. */
  @Contract
  void aRankAsleepInAFenceIsWoken(Fabric fabric) {
    fabric.onWindow(
        2,
        16,
        (world, window) -> {
          window.fence();
          for (long round = 1; round <= scaled(400, 10); round++) {
            long offset = round % 2 * 8;
            if (world.rank() == 0) {
              Thread.sleep(Duration.ofMillis(3));
              window.put(1, offset, longs(round));
            }
            window.fence();
            assertThat(longAt(window, offset)).isEqualTo(world.rank() == 1 ? round : 0);
          }
        });
  }

  @Contract
  void noOperationReachesATargetBeforeItsFence(Fabric fabric) {
    fabric.onWindow(
        3,
        16,
        (world, window) -> {
          for (long round = 0; round < 6; round++) {
            if (round % 3 == world.rank()) {
              Thread.sleep(20);
            }
            window.local().copyFrom(longs(round, -1));
            MemorySegment fetched = longs(-1);
            window.fence(NOPRECEDE);
            window.get(next(world), 0, fetched);
            window.put(next(world), 8, longs(round));
            window.fence(NOSTORE, NOPUT, NOSUCCEED);
            assertThat(longsOf(fetched)).containsExactly(round);
            assertThat(longAt(window, 8)).isEqualTo(round);
          }
        });
  }

  @Contract
  void aFenceWaitsForGetsBeforeTheTargetMayOverwrite(Fabric fabric) {
    int bytes = scaled(1 << 21, 1 << 17);
    fabric.onWindow(
        3,
        bytes,
        (world, window) -> {
          MemorySegment fetched = zeros(bytes);
          for (int round = 0; round < 3; round++) {
            window.local().copyFrom(noise(round, bytes));
            window.fence(NOPUT);
            if (world.rank() == round) {
              window.get(next(world), 0, fetched);
            }
            window.fence();
            window.local().fill((byte) 0);
          }
          assertBytes(fetched, noise(world.rank(), bytes), "get");
        });
  }

  @Contract
  void kindsOfEpochCanFollowEachOther(Fabric fabric) {
    fabric.onWindow(
        3,
        8,
        (world, window) -> {
          Runnable add = () -> window.accumulate(next(world), 0, Op.SUM, Datatype.LONG, longs(1));
          for (int round = 1; round <= 3; round++) {
            window.fence();
            add.run();
            window.fence();
            try (Epoch _ = window.lock(next(world), EXCLUSIVE)) {
              add.run();
            }
            world.barrier();
            window.fence();
            try (Epoch _ = window.lockAll()) {
              add.run();
            }
            world.barrier();
            window.fence();
            window.post(world.group().include(previous(world)));
            try (Epoch _ = window.start(world.group().include(next(world)))) {
              add.run();
            }
            window.await();
            assertThat(longAt(window, 0)).isEqualTo(4L * round);
          }
        });
  }
}

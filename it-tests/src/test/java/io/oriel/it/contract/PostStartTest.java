package io.oriel.it.contract;

import static io.oriel.Assertion.NOCHECK;
import static io.oriel.Assertion.NOPUT;
import static io.oriel.Assertion.NOSTORE;
import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.it.contract.Checks.eventually;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.previous;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.intsOf;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.Op;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;

/** Post, start, complete, await and test. */
class PostStartTest {
  @Contract
  void neighboursExchangeRoundAfterRound(Fabric fabric) {
    fabric.onWindow(
        4,
        24,
        (world, window) -> {
          Group neighbours = world.group().include(previous(world), next(world));
          for (long round = 1; round <= scaled(50, 6); round++) {
            MemorySegment fetched = longs(-1);
            window.local().copyFrom(longs(0, 100, round));
            window.post(neighbours);
            try (Epoch _ = window.start(neighbours)) {
              window.put(next(world), 0, longs(round));
              window.accumulate(previous(world), 8, Op.SUM, Datatype.LONG, longs(round));
              window.get(next(world), 16, fetched);
            }
            assertThat(longsOf(fetched)).containsExactly(round);
            if (round % 2 == 0) {
              window.await();
            } else {
              eventually(window::test);
            }
            assertThat(longsOf(window.local())).containsExactly(round, 100 + round, round);
          }
        });
  }

  @Contract
  void aStartPairsOnlyWithItsOwnTargetsPosts(Fabric fabric) {
    fabric.onWindow(
        3,
        8,
        (world, window) -> {
          Group origin = world.group().include(0);
          if (world.rank() == 2) {
            window.post(origin);
          }
          world.barrier();
          if (world.rank() == 0) {
            for (int target = 1; target <= 2; target++) {
              try (Epoch _ = window.start(world.group().include(target))) {
                window.put(target, 0, longs(target));
              }
            }
            return;
          }
          if (world.rank() == 1) {
            Thread.sleep(100);
            assertThat(longAt(window, 0)).isZero();
            window.post(origin);
          }
          window.await();
          assertThat(longAt(window, 0)).isEqualTo(world.rank());
        });
  }

  @Contract
  void anExposureLastsUntilEveryOriginHasCompleted(Fabric fabric) {
    int bytes = scaled(1 << 21, 1 << 17);
    fabric.onWindow(
        3,
        bytes,
        (world, window) -> {
          Group target = world.group().include(0);
          if (world.rank() == 0) {
            window.post(world.group().exclude(0), NOSTORE);
          } else if (world.rank() == 1) {
            window.start(target).close();
          }
          world.barrier();
          if (world.rank() == 0) {
            assertThat(window.test()).isFalse();
            assertThat(window.test()).isFalse();
          }
          world.barrier();
          if (world.rank() == 2) {
            window.start(target);
            window.accumulate(0, 0, Op.BXOR, Datatype.INT, noise(1, bytes));
            window.complete();
          } else if (world.rank() == 0) {
            window.await();
            assertBytes(window.local(), noise(1, bytes), "after await");
          }
        });
  }

  @Contract
  void uncheckedEmptyAndOwnEpochsLeaveLaterOnesSound(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          Group peer = world.group().include(next(world));
          window.post(Group.EMPTY, NOPUT);
          window.start(Group.EMPTY).close();
          assertThat(window.test()).isTrue();

          window.post(peer, NOCHECK);
          world.barrier();
          try (Epoch _ = window.start(peer, NOCHECK)) {
            window.put(next(world), 0, longs(1));
          }
          window.await();
          assertThat(longAt(window, 0)).isOne();

          Thread.sleep(50L * world.rank());
          window.local().set(JAVA_LONG, 0, 10);
          window.post(world.group());
          try (Epoch _ = window.start(world.group())) {
            window.accumulate(0, 0, Op.SUM, Datatype.LONG, longs(1));
            window.accumulate(1, 0, Op.SUM, Datatype.LONG, longs(1));
          }
          window.await();
          assertThat(longAt(window, 0)).isEqualTo(12);
        });
  }

  @Contract
  void groupsAndTargetsFollowAReorderedCommunicator(Fabric fabric) {
    fabric.run(
        5,
        world -> {
          Communicator half = world.split(world.rank() % 2, -world.rank());
          try (Window window = fabric.allocate(half, 16)) {
            assertThat(window.rank()).isEqualTo(half.rank());
            assertThat(window.group()).isEqualTo(half.group());
            refused(ErrorClass.GROUP, () -> window.post(world.group()));
            window.post(half.group().include(previous(half)));
            try (Epoch _ = window.start(half.group().include(next(half)))) {
              window.put(next(half), 0, longs(world.rank()));
            }
            window.await();
            assertThat(longAt(window, 0)).isEqualTo(half.group().worldRank(previous(half)));
            half.barrier();
            try (Epoch _ = window.lock(0, EXCLUSIVE)) {
              window.accumulate(0, 8, Op.SUM, Datatype.INT, ints(1));
            }
            window.fence();
            assertThat(intsOf(window.local())[2]).isEqualTo(half.rank() == 0 ? half.size() : 0);
          }
        });
  }
}

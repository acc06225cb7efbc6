package io.oriel.it.contract;

import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Ranks that disagree on a collective call get an error that says so, and none waits for ever. */
class MismatchTest {
  @Contract
  @Execution(ExecutionMode.CONCURRENT)
  void differentCallsThatExchangeAMessage(Fabric fabric) {
    assertFails(
        fabric,
        world -> {
          if (world.rank() == 0) {
            world.barrier();
          } else {
            world.allReduce(Op.SUM, 1L);
          }
        },
        "called barrier",
        "called allReduce");
  }

  @Contract
  @Execution(ExecutionMode.CONCURRENT)
  void differentCallsInWhichBothOnlyWait(Fabric fabric) {
    assertFails(
        fabric,
        world -> {
          if (world.rank() == 0) {
            world.gather(0, zeros(8), zeros(16));
          } else {
            world.broadcast(0, zeros(8));
          }
        },
        "called gather",
        "called broadcast");
  }

  @Contract
  @Execution(ExecutionMode.CONCURRENT)
  void differentRootsAndSizes(Fabric fabric) {
    assertFails(fabric, world -> world.broadcast(1 - world.rank(), zeros(8)), "root 0", "root 1");
    assertFails(
        fabric, world -> world.broadcast(0, zeros(8 + world.rank())), "broadcast different sizes");
  }

  @Contract
  @Execution(ExecutionMode.CONCURRENT)
  void aStrayMessageIsNotTakenForALaterCallsData(Fabric fabric) {
    assertFails(
        fabric,
        world -> {
          world.broadcast(world.rank(), zeros(8));
          world.broadcast(1, zeros(8));
        },
        "differed in a collective call before this broadcast");
  }

  @Contract
  @Execution(ExecutionMode.CONCURRENT)
  void oneRankFinishesOrClosesEarly(Fabric fabric) {
    assertFails(
        fabric,
        world -> {
          if (world.rank() == 1) {
            world.barrier();
          }
        },
        "rank 0 failed: it finished while rank 1 called barrier");
    assertFails(
        fabric,
        world -> {
          try (Window window = fabric.allocate(world, 8)) {
            if (world.rank() == 1) {
              window.fence();
            }
          }
        },
        "rank 0 failed: it closed window \"grid\" while rank 1 called fence");
  }

  @Contract
  @Execution(ExecutionMode.CONCURRENT)
  void aRankThatIsMerelyLateIsNoMismatch(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Communicator pair = world.split(world.rank() / 2, 0);
          Window window = fabric.allocate(pair, 8);
          if (pair.rank() == 0) {
            Thread.sleep(2500);
          }
          if (world.rank() < 2) {
            window.fence();
          }
          assertThat(pair.allReduce(Op.SUM, 1L)).isEqualTo(2);
        });
  }

  private static void assertFails(Fabric fabric, Job.Body body, String... words) {
    assertThat(fabric.failureOf(2, body))
        .isInstanceOf(OrielException.class)
        .hasMessageContainingAll(words);
  }
}

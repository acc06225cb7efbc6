package io.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.it.contract.Fabric;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Collective calls on different windows and communicators, in an order that differs by rank. */
class StandoffTest {
  /** Longer than two stuck ranks take to find out, with the time-out that is set below. */
  private static final long LATE_MILLIS = 6000;

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @CsvSource({"shm, 2, 0", "tcp, 5, 3"})
  void aFenceAgainstABarrier(String transport, int ranks, int fencer) {
    Throwable failure =
        outcome(
            transport,
            ranks,
            world -> {
              Window window = window(world, "grid");
              if (world.rank() == fencer) {
                window.fence();
              } else {
                world.barrier();
              }
            });
    assertNames(failure, "rank " + fencer + " called fence on window \"grid\"", "called barrier");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aFreeAgainstAReduction() {
    Throwable failure =
        outcome(
            "shm",
            3,
            world -> {
              Window window = window(world, "grid");
              if (world.rank() == 1) {
                world.allReduce(Op.SUM, 1L);
              }
              window.free();
            });
    assertNames(failure, "called free on window \"grid\"", "rank 1 called allReduce");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void fencesOfTwoWindows() {
    Throwable failure =
        outcome(
            "local",
            2,
            world -> {
              Window[] windows = {window(world, "even"), window(world, "odd")};
              windows[world.rank()].fence();
            });
    assertNames(failure, "0 called fence on window \"even\"", "1 called fence on window \"odd\"");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void ranksThatWaitInDifferentCallsForALateOneAreNoStandoff() {
    Job.Body body =
        world -> {
          Communicator pair = world.split(world.rank() / 2, 0);
          Window window = window(pair, "grid");
          if (world.rank() == 0) {
            Thread.sleep(LATE_MILLIS);
          }
          window.fence();
          world.barrier();
        };
    assertThat(outcome("shm", 4, body)).isNull();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aThreadThatTheRankStartedMayMakeTheMissingCallLate() {
    Job.Body body =
        world -> {
          try (ExecutorService own = Executors.newVirtualThreadPerTaskExecutor()) {
            fenceLateOnRankOne(world, window(world, "grid"), own);
          }
        };
    assertThat(outcome("shm", 2, body)).isNull();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void soMayAnOlderThreadThatHasWaitedInTheRank() {
    try (ExecutorService older = Executors.newSingleThreadExecutor()) {
      CompletableFuture.runAsync(() -> {}, older).join();
      Job.Body body =
          world -> {
            Window window = window(world, "grid");
            if (world.rank() == 0) {
              Thread.sleep(500);
              world.barrier();
            } else {
              CompletableFuture.runAsync(world::barrier, older).join();
            }
            fenceLateOnRankOne(world, window, older);
          };
      assertThat(outcome("shm", 2, body)).isNull();
    }
  }

  private static void fenceLateOnRankOne(Communicator world, Window window, ExecutorService helper)
      throws Exception {
    if (world.rank() == 0) {
      window.fence();
      world.barrier();
      return;
    }
    var fenced =
        helper.submit(
            () -> {
              Thread.sleep(LATE_MILLIS);
              window.fence();
              return true;
            });
    world.barrier();
    fenced.get();
  }

  private static Window window(Communicator ranks, String name) {
    return ranks.allocateWindow(8, WindowOptions.named(name));
  }

  private static Throwable outcome(String transport, int ranks, Job.Body body) {
    JobOptions options =
        JobOptions.defaults().withTransport(transport).withSetting("ORIEL_FAILURE_TIMEOUT", "2s");
    return Fabric.outcome(() -> Job.runInProcess(ranks, _ -> options, body));
  }

  private static void assertNames(Throwable failure, String... calls) {
    assertThat(failure).isInstanceOf(OrielException.class).hasMessageContainingAll(calls);
  }
}

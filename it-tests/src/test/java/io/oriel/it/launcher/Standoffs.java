package io.oriel.it.launcher;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/** Programs whose ranks wait in different collective calls, chosen by the first argument. */
public final class Standoffs {
  /** Longer than two stuck ranks take to find out. */
  private static final Duration LATE = Duration.ofSeconds(7);

  private Standoffs() {}

  public static void main(String[] args) {
    Job.run(
        world -> {
          Window window = world.allocateWindow(8, WindowOptions.named("grid"));
          switch (args[0]) {
            case "fence" -> fenceAgainstBarrier(world, window);
            case "free" -> freeAgainstReduction(world, window);
            case "frees" -> freeInOppositeOrders(world, window);
            case "circle" -> circle(world);
            case "late" -> lateRank(world);
            case "pool" -> fenceFromHelper(world, window, ForkJoinPool.commonPool());
            case "named" ->
                fenceFromHelper(world, window, Thread.ofPlatform().name("oriel-worker")::start);
            case "virtual" -> fenceFromHelper(world, window, Thread::startVirtualThread);
            default -> throw new IllegalArgumentException(args[0]);
          }
        });
  }

  /** A thread that has ended is no excuse. */
  private static void fenceAgainstBarrier(Communicator world, Window window) throws Exception {
    Thread.ofPlatform().start(() -> {}).join();
    if (world.rank() == 2) {
      window.fence();
    } else {
      world.barrier();
    }
  }

  private static void freeAgainstReduction(Communicator world, Window window) {
    if (world.rank() == 1) {
      world.allReduce(Op.SUM, 1L);
    }
    window.free();
  }

  private static void freeInOppositeOrders(Communicator world, Window window) {
    Window other = world.allocateWindow(8, WindowOptions.named("other"));
    (world.rank() == 2 ? other : window).free();
  }

  /** Each of three ranks waits for the next, on a communicator that the third is not in. */
  private static void circle(Communicator world) {
    Communicator[] pairs = new Communicator[3];
    for (int first = 0; first < pairs.length; first++) {
      pairs[first] = world.split(world.rank() == (first + 2) % 3 ? 1 : 0, 0);
    }
    pairs[world.rank()].barrier();
  }

  /** Rank 1 waits in a fence for rank 0, and rank 2 in a barrier for both. */
  private static void lateRank(Communicator world) {
    Window window = world.split(world.rank() / 2, 0).allocateWindow(8);
    if (world.rank() == 0) {
      sleep();
    }
    window.fence();
    world.barrier();
  }

  private static void fenceFromHelper(Communicator world, Window window, Executor helper) {
    if (world.rank() == 0) {
      window.fence();
      world.barrier();
      return;
    }
    var fenced =
        CompletableFuture.runAsync(
            () -> {
              sleep();
              window.fence();
            },
            helper);
    world.barrier();
    fenced.join();
  }

  private static void sleep() {
    try {
      Thread.sleep(LATE);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}

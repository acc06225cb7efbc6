package io.oriel.it.monitoring;

import io.oriel.Assertion;
import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Messaging;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Makes known calls and prints "counted". Then it keeps another window busy until the file that it
 * is given exists; if that file is not empty, the last rank dies.
 */
public final class Traffic {
  private Traffic() {}

  public static void main(String[] args) {
    Job.run(
        world -> {
          count(world);
          System.out.println("counted");
          keepBusy(world, Path.of(args[0]));
        });
  }

  /** Each rank talks to the next. */
  static void count(Communicator world) {
    int next = (world.rank() + 1) % world.size();
    try (Window window = world.allocateWindow(128, WindowOptions.named("a \"b\""))) {
      try (Epoch _ = window.lockAll()) {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
          for (int i = 0; i < 100 * (world.rank() + 1); i++) {
            threads.execute(() -> window.put(next, 0, MemorySegment.ofArray(new byte[24])));
          }
        }
        window.flush(next);
        window.get(next, 32, MemorySegment.ofArray(new byte[40]));
        window.fetchAndOp(next, 96, Op.SUM, 1L);
        try {
          window.put(next, 128, MemorySegment.ofArray(new byte[1]));
        } catch (OrielException outOfRange) {
          // Counted as an error, and not as a put.
        }
      }
    }
    var _ = world.iprobe(next, 1);
    world.send(next, 0, MemorySegment.ofArray(new byte[10]));
    world.recv(
        world.probe(Messaging.ANY_SOURCE, 0).source(), 0, MemorySegment.ofArray(new byte[10]));
    world.barrier();
  }

  private static void keepBusy(Communicator world, Path stop) throws Exception {
    try (Window window = world.allocateWindow(8, WindowOptions.named("busy"))) {
      while (world.allReduce(Op.MAX, Files.exists(stop) ? 1L : 0L) == 0) {
        try (Epoch _ = window.lock(0, LockMode.EXCLUSIVE)) {
          window.flush(0);
          Thread.sleep(20);
        }
        world.barrier();
        window.fence(Assertion.NOSUCCEED);
      }
      if (world.rank() == world.size() - 1 && Files.size(stop) > 0) {
        Runtime.getRuntime().halt(9);
      }
    }
  }
}

package io.oriel.it.bindings;

import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;

/** The twin of tickets.c, which draws its tickets by the hundred. */
final class Tickets {
  private Tickets() {}

  public static void main(String[] args) {
    Job.run(
        world -> {
          Window window = world.allocateWindow(8);
          window.lock(0, LockMode.SHARED);
          window.fetchAndOp(0, 0, Op.SUM, 100L);
          window.unlock(0);
          world.barrier();
          window.free();
        });
  }
}

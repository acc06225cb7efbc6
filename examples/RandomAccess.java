import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Random updates to a table that is spread over all ranks: {@code bin/oriel run -n 4
 * examples/RandomAccess.java [UPDATES_PER_RANK]}.
 *
 * <p>Each update XORs a random value into the slot that the value names. Accumulates are atomic, so
 * none may be lost: each rank checks its slots by replaying every rank's values by itself.
 */
public class RandomAccess {
  private static final int SLOTS_PER_RANK = 1 << 16;

  public static void main(String[] args) {
    long updates = args.length == 0 ? 100_000 : Long.parseUnsignedLong(args[0]);
    Job.run(world -> run(world, updates));
  }

  private static void run(Communicator world, long updates) {
    long bytes = (long) SLOTS_PER_RANK * Long.BYTES;
    try (Window table = world.allocateWindow(bytes, WindowOptions.named("table"))) {
      long start = System.nanoTime();
      update(table, world.size(), updates);
      world.barrier();
      double seconds = (double) (System.nanoTime() - start) / 1e9;

      long wrong = world.allReduce(Op.SUM, wrongSlots(table, world.size(), updates));
      if (wrong > 0) {
        throw new IllegalStateException(wrong + " slots are wrong");
      }
      if (world.rank() == 0) {
        System.out.printf(
            Locale.ROOT,
            "random access ok on %s: %d updates in %.2f s%n",
            table.transport(),
            updates * world.size(),
            seconds);
      }
    }
  }

  private static void update(Window table, int ranks, long updates) {
    SplittableRandom random = new SplittableRandom(table.rank());
    long[] value = new long[1];
    MemorySegment source = MemorySegment.ofArray(value);
    try (Epoch _ = table.lockAll()) {
      for (long i = 0; i < updates; i++) {
        value[0] = random.nextLong();
        long offset = (long) slot(value[0]) * Long.BYTES;
        table.accumulate(owner(value[0], ranks), offset, Op.BXOR, Datatype.LONG, source);
      }
    }
  }

  private static long wrongSlots(Window table, int ranks, long updates) {
    long[] expected = new long[SLOTS_PER_RANK];
    for (int origin = 0; origin < ranks; origin++) {
      new SplittableRandom(origin)
          .longs(updates)
          .filter(value -> owner(value, ranks) == table.rank())
          .forEach(value -> expected[slot(value)] ^= value);
    }
    long wrong = 0;
    try (Epoch _ = table.lock(table.rank(), LockMode.SHARED)) {
      for (int slot = 0; slot < SLOTS_PER_RANK; slot++) {
        wrong += table.local().getAtIndex(JAVA_LONG, slot) == expected[slot] ? 0 : 1;
      }
    }
    return wrong;
  }

  private static int owner(long value, int ranks) {
    return Math.floorMod(value / SLOTS_PER_RANK, ranks);
  }

  private static int slot(long value) {
    return Math.floorMod(value, SLOTS_PER_RANK);
  }
}

package io.oriel.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.Buffer;
import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;

/**
 * The twin of bench/load_bench.c, with the same work, checks and CSV. Run it with {@code oriel run}
 * and the tests' names: lock_contention on any number of ranks, and the others on two.
 */
public final class LoadBench {
  private static final int ORIGIN = 0;
  private static final int TARGET = 1;
  private static final int BLOCKS = 1 << 17;
  private static final int DEPTH = 1024;

  /** The ranks' compilers share the cores, so more ranks need longer. */
  private static final int WARM_UPS_PER_RANK = 8;

  private static final int ROUNDS = 5;
  private static final double ROUND_SECONDS = 0.3;

  private final Communicator world;
  private final Window window;
  private final MemorySegment buffer = Arena.ofAuto().allocate(JAVA_LONG, BLOCKS);
  private boolean wrong;
  private double fairness;

  private LoadBench(Communicator world, Window window) {
    this.world = world;
    this.window = window;
    for (long i = 0; i < BLOCKS; i++) {
      buffer.setAtIndex(JAVA_LONG, i, i + 1);
    }
  }

  public static void main(String[] tests) {
    Job.run(
        world -> {
          try (Window window = world.allocateWindow(16L * BLOCKS)) {
            new LoadBench(world, window).run(tests);
          }
        });
  }

  private void run(String[] tests) {
    if (world.rank() == ORIGIN) {
      System.out.println("test,bytes,value,unit");
    }
    for (String test : tests) {
      switch (test) {
        case "lock_contention" -> measure(test, 8, this::lockContention, "Mops/s");
        case "thread_rate_1" -> measure(test, 8, () -> threadRate(1), "Mops/s");
        case "thread_rate_2" -> measure(test, 8, () -> threadRate(2), "Mops/s");
        case "strided_put" -> measure(test, 8 * BLOCKS, this::stridedPut, "us");
        default -> throw new IllegalArgumentException("unknown test: " + test);
      }
    }
    if (wrong) {
      throw new IllegalStateException("wrong data");
    }
  }

  /** Every rank increments one counter under an exclusive lock. */
  private double lockContention() {
    MemorySegment value = Arena.ofAuto().allocate(JAVA_LONG);
    long count = 0;
    long start = System.nanoTime();
    for (; since(start) < ROUND_SECONDS; count++) {
      try (Epoch _ = window.lock(0, LockMode.EXCLUSIVE)) {
        window.get(0, 0, value);
        window.flush(0);
        value.set(JAVA_LONG, 0, value.get(JAVA_LONG, 0) + 1);
        window.put(0, 0, value);
      }
    }
    long total = world.allReduce(Op.SUM, count);
    double seconds = since(start);
    fairness = (double) world.allReduce(Op.MIN, count) * world.size() / (double) total;
    try (Epoch _ = window.lock(world.rank(), LockMode.EXCLUSIVE)) {
      wrong |= world.rank() == 0 && window.local().get(JAVA_LONG, 0) != total;
    }
    return (double) total / seconds / 1e6;
  }

  /** Each of the origin's threads does batches of 8-byte puts and a flush. */
  private double threadRate(int threads) {
    long batches = 0;
    long start = System.nanoTime();
    if (world.rank() == ORIGIN) {
      try (Epoch _ = window.lock(TARGET, LockMode.SHARED)) {
        List<CompletableFuture<Long>> running =
            LongStream.range(0, threads)
                .mapToObj(
                    t ->
                        CompletableFuture.supplyAsync(
                            () -> putBatches(t * DEPTH), Thread.ofPlatform()::start))
                .toList();
        batches = running.stream().mapToLong(CompletableFuture::join).sum();
      }
    }
    double seconds = since(start);
    expectPuts((long) threads * DEPTH, 1);
    return (double) batches * DEPTH / seconds / 1e6;
  }

  private long putBatches(long first) {
    long count = 0;
    for (long start = System.nanoTime(); since(start) < ROUND_SECONDS; count++) {
      putBatch(first);
    }
    return count;
  }

  private void putBatch(long first) {
    for (long i = first; i < first + DEPTH; i++) {
      window.put(TARGET, i * 8, buffer, i * 8, 8);
    }
    window.flush(TARGET);
  }

  /** 1 MiB of packed 8-byte blocks into every other word, and a flush. */
  private double stridedPut() {
    long count = 0;
    double seconds = 0;
    long start = System.nanoTime();
    if (world.rank() == ORIGIN) {
      Datatype everyOther = Datatype.LONG.vector(BLOCKS, 1, 2);
      Buffer source = Buffer.of(buffer, BLOCKS, Datatype.LONG);
      try (Epoch _ = window.lock(TARGET, LockMode.SHARED)) {
        for (; (seconds = since(start)) < ROUND_SECONDS; count++) {
          window.put(TARGET, 0, 1, everyOther, source);
          window.flush(TARGET);
        }
      }
    }
    expectPuts(BLOCKS, 2);
    return count == 0 ? 0 : seconds / (double) count * 1e6;
  }

  private void expectPuts(long count, int stride) {
    world.barrier();
    try (Epoch _ = window.lock(world.rank(), LockMode.EXCLUSIVE)) {
      MemorySegment memory = window.local();
      for (long i = 0; world.rank() == TARGET && i < count * stride; i++) {
        wrong |= memory.getAtIndex(JAVA_LONG, i) != (i % stride == 0 ? i / stride + 1 : 0);
      }
    }
  }

  private void measure(String test, int bytes, DoubleSupplier round, String unit) {
    double[] values = new double[ROUNDS];
    double[] shares = new double[ROUNDS];
    for (int i = -WARM_UPS_PER_RANK * world.size(); i < ROUNDS; i++) {
      try (Epoch _ = window.lock(world.rank(), LockMode.EXCLUSIVE)) {
        window.local().fill((byte) 0);
      }
      world.barrier();
      values[Math.max(i, 0)] = round.getAsDouble();
      shares[Math.max(i, 0)] = fairness;
    }
    wrong = world.allReduce(Op.MAX, wrong ? 1L : 0L) != 0;
    report(test, bytes, values, unit);
    if (test.equals("lock_contention")) {
      report("lock_fairness", bytes, shares, "share");
    }
  }

  private void report(String test, int bytes, double[] values, String unit) {
    Arrays.sort(values);
    String median = wrong ? "WRONG" : String.format(Locale.ROOT, "%.4f", values[ROUNDS / 2]);
    if (world.rank() == ORIGIN) {
      System.out.println(test + "," + bytes + "," + median + "," + unit);
    }
  }

  private static double since(long startNanos) {
    return (double) (System.nanoTime() - startNanos) * 1e-9;
  }
}

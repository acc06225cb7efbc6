package io.oriel.launcher.bench;

import static io.oriel.launcher.bench.Workload.ORIGIN;
import static io.oriel.launcher.bench.Workload.TARGET;

import com.sun.management.OperatingSystemMXBean;
import io.oriel.Assertion;
import io.oriel.Communicator;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.launcher.bench.Row.Mode;
import io.oriel.launcher.bench.Row.Step;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

/** Times one row: the median of several batches, after a warm-up. Times are in seconds. */
final class Measurement {
  private static final int MIN_BATCHES = 3;
  private static final int MAX_BATCHES = 9;

  /** The warm-up grows a batch to this length. */
  private static final double BATCH = 0.02;

  /** Past this, no more than the fewest batches are timed. */
  private static final double ROW = 0.4;

  /** One stretch of computing at a busy target. */
  private static final double BUSY = 0.1;

  /** For how much of it the origin works. */
  private static final double BUSY_WORK = BUSY / 4;

  private static final double WARM_UP_ROUND = 0.3;
  private static final double LONGEST_ROUND = 4;

  /** The JIT counts calls, so a round of short ones must pass its threshold, however slowly. */
  private static final int CALLS_PER_ROUND = 10_000;

  private static final int SHORT_BYTES = 4096;

  /** Reached only under emulation, where compiling is some twenty times slower. */
  private static final double MAX_WARM_UP = 40;

  /** The share of a round that a compiler may take, and still count as done. */
  private static final double QUIET_JIT = 0.03;

  /** The step of the process's CPU clock, and so what a quiet round may show. */
  private static final double TICK = 0.01;

  private final Communicator world;
  private final Window window;
  private final Workload work;
  private final Row row;
  private final Step step;
  private final boolean origin;
  private final double[] shared = new double[1];
  private final MemorySegment sharedSegment = MemorySegment.ofArray(shared);
  private long iterations = 1;

  Measurement(Communicator world, Window window, Workload work, Row row) {
    this.world = world;
    this.window = window;
    this.work = work;
    this.row = row;
    this.step = row.step();
    this.origin = world.rank() == ORIGIN;
  }

  /** Collective. */
  double secondsPerIteration() {
    boolean locks = step.mode == Mode.LOCKED && origin;
    if (locks) {
      window.lock(TARGET, LockMode.SHARED);
    }
    if (step == Step.FENCE_PUT) {
      window.fence(Assertion.NOPRECEDE);
    }
    warmUp();
    double median = medianOfBatches();
    if (step == Step.FENCE_PUT) {
      window.fence(Assertion.NOSUCCEED);
    }
    if (locks) {
      window.unlock(TARGET);
    }
    return median;
  }

  /** Runs the very batches that will be timed, until both ranks' compilers have gone quiet. */
  private void warmUp() {
    double spent = 0;
    boolean compiling = true;
    while (compiling && spent < MAX_WARM_UP) {
      double compiledBefore = compilerTime();
      double round = warmUpRound();
      spent += round;
      compiling =
          world.allReduce(Op.MAX, compilerTime() - compiledBefore) > TICK + QUIET_JIT * round;
    }
  }

  /** Doubles the batch whenever it proves too short. Returns the time spent. */
  private double warmUpRound() {
    double spent = 0;
    double callsLeft = row.bytes() <= SHORT_BYTES ? CALLS_PER_ROUND : 0;
    while (spent < (callsLeft > 0 ? LONGEST_ROUND : WARM_UP_ROUND)) {
      double perIteration = batch();
      double length = length(perIteration);
      spent += length;
      callsLeft -= row.depth() * (step.mode == Mode.BUSY ? BUSY_WORK : length) / perIteration;
      if (length < BATCH) {
        iterations *= 2;
      }
    }
    return spent;
  }

  private double medianOfBatches() {
    double[] times = new double[MAX_BATCHES];
    double spent = 0;
    int count = 0;
    for (; count < MAX_BATCHES && (count < MIN_BATCHES || spent < ROW); count++) {
      times[count] = batch();
      spent += length(times[count]);
    }
    Arrays.sort(times, 0, count);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
  }

  private double length(double perIteration) {
    return step.mode == Mode.BUSY ? BUSY : perIteration * (double) iterations;
  }

  /**
   * Returns the origin's time per iteration on both ranks. A passive target waits in the broadcast,
   * where the library can make progress.
   */
  private double batch() {
    world.barrier();
    if (step.mode == Mode.BUSY) {
      shared[0] = busyBatch();
    } else if (origin || step.mode == Mode.BOTH_RANKS) {
      long start = System.nanoTime();
      work.iterate(iterations);
      shared[0] = since(start) / (double) iterations;
    }
    world.broadcast(ORIGIN, sharedSegment);
    return shared[0];
  }

  /** The origin starts a little after the target has left the library. */
  private double busyBatch() {
    long start = System.nanoTime();
    while (since(start) < (origin ? BUSY / 50 : BUSY)) {}
    if (!origin) {
      return 0;
    }
    start = System.nanoTime();
    long count = 0;
    double elapsed = 0;
    for (long chunk = 1; elapsed < BUSY_WORK; chunk *= 2) {
      work.iterate(chunk);
      count += chunk;
      elapsed = since(start);
    }
    return elapsed / (double) count;
  }

  private static double since(long startNanos) {
    return (double) (System.nanoTime() - startNanos) * 1e-9;
  }

  /**
   * The CPU time of the JVM's own threads, the collector's little included. The compilers' own
   * clock would miss a compilation that outlasts a round.
   */
  private static double compilerTime() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long program = 0;
    for (long id : threads.getAllThreadIds()) {
      program += Math.max(0, threads.getThreadCpuTime(id));
    }
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return (double) (system.getProcessCpuTime() - program) * 1e-9;
  }
}

package io.oriel.benchmarks;

import static io.oriel.benchmarks.TwoRanks.TARGET;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.Datatype;
import io.oriel.JobOptions;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The calls that must not allocate, on 8 bytes. Both ranks are in this process, so {@code -prof gc}
 * sees the target's side too.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 2, time = 1)
public class HotPath {
  /** A job with no epoch open. */
  @State(Scope.Thread)
  @SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls start.
  public static class Unlocked {
    @Param({"shm", "tcp"})
    String transport;

    final MemorySegment word = Arena.ofAuto().allocate(JAVA_LONG);
    Window window;

    @Setup
    public void start() {
      TwoRanks ranks = new TwoRanks(transport, JobOptions.defaults(), 1);
      ranks.finishAtExit(() -> {});
      window = ranks.window(0);
    }
  }

  /** The same job, under {@code lockAll}. */
  public static class Locked extends Unlocked {
    @Setup(Level.Iteration)
    public void lock() {
      window.lockAll();
    }

    @TearDown(Level.Iteration)
    public void unlock() {
      window.unlockAll();
    }
  }

  @Benchmark
  public void put(Locked job) {
    job.window.put(TARGET, 0, job.word);
  }

  @Benchmark
  public void get(Locked job) {
    job.window.get(TARGET, 0, job.word);
  }

  @Benchmark
  public void accumulate(Locked job) {
    job.window.accumulate(TARGET, 0, Op.SUM, Datatype.LONG, job.word);
  }

  @Benchmark
  public long fetchAndOp(Locked job) {
    return job.window.fetchAndOp(TARGET, 0, Op.SUM, 1L);
  }

  @Benchmark
  public long compareAndSwap(Locked job) {
    return job.window.compareAndSwap(TARGET, 0, 0L, 0L);
  }

  @Benchmark
  public void putFlush(Locked job) {
    job.window.put(TARGET, 0, job.word);
    job.window.flush(TARGET);
  }

  @Benchmark
  public void lockPutUnlock(Unlocked job) {
    job.window.lock(TARGET, LockMode.EXCLUSIVE);
    job.window.put(TARGET, 0, job.word);
    job.window.unlock(TARGET);
  }
}

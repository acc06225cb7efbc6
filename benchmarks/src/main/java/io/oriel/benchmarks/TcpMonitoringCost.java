package io.oriel.benchmarks;

import static io.oriel.benchmarks.TwoRanks.TARGET;

import io.oriel.JobOptions;
import io.oriel.Window;
import io.oriel.monitoring.OrielMetrics;
import io.oriel.spi.CallObserver;
import io.oriel.spi.Observer;
import io.oriel.spi.RankInfo;
import io.oriel.spi.WindowInfo;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What counting adds to a round trip over TCP. That drifts by far more than the cost, so a counted
 * and an uncounted window take turns on one connection, and each sums its own time.
 */
@Fork(3)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class TcpMonitoringCost {
  private static final String COUNTED = "counted";

  /** The two sums, over the same number of round trips. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Spent {
    public long offNanos;
    public long onNanos;

    @Setup(Level.Iteration)
    public void clear() {
      offNanos = 0;
      onNanos = 0;
    }
  }

  /** A job with an epoch open on each window. */
  @State(Scope.Thread)
  @SuppressWarnings("NullAway.Init") // JMH calls start.
  public static class Windows {
    final MemorySegment word = Arena.ofAuto().allocate(Long.BYTES);
    Window off;
    Window on;

    @Setup
    public void start() {
      TwoRanks ranks = new TwoRanks("tcp", JobOptions.defaults().with(new OneWindow()), 2);
      ranks.finishAtExit(() -> {});
      off = ranks.window(0);
      on = ranks.window(1);
      on.setName(COUNTED);
      off.lockAll();
      on.lockAll();
    }

    @TearDown
    public void stop() {
      off.unlockAll();
      on.unlockAll();
    }
  }

  /** The meters of the origin's counted window alone. */
  private static final class OneWindow implements Observer {
    private final Observer metrics = new OrielMetrics();

    @Override
    public boolean joined(RankInfo rank) {
      return rank.rank() != TARGET && metrics.joined(rank);
    }

    @Override
    public CallObserver windowOpened(WindowInfo window) {
      return window.name().equals(COUNTED) ? metrics.windowOpened(window) : CallObserver.NONE;
    }
  }

  @Benchmark
  public void putFlush(Windows job, Spent spent) {
    spent.offNanos += roundTrip(job.off, job.word);
    spent.onNanos += roundTrip(job.on, job.word);
  }

  private static long roundTrip(Window window, MemorySegment word) {
    long start = System.nanoTime();
    window.put(TARGET, 0, word);
    window.flush(TARGET);
    return System.nanoTime() - start;
  }
}

package io.oriel.benchmarks;

import io.oriel.JobOptions;
import io.oriel.Window;
import io.oriel.spi.Setting;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What counting adds to the quickest call, and to a round trip over TCP. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(3)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
public class MonitoringCost {
  /** A job with an epoch open. */
  @State(Scope.Thread)
  @SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls start.
  public abstract static class Monitored {
    @Param({"off", "on"})
    String monitoring;

    final MemorySegment word = Arena.ofAuto().allocate(Long.BYTES);
    Window window;

    private TwoRanks ranks;
    private Path report;

    abstract String transport();

    @Setup
    public void start() throws IOException {
      report = Files.createTempDirectory("oriel-benchmark");
      JobOptions options = JobOptions.defaults();
      if (monitoring.equals("on")) {
        options = options.withSetting(Setting.REPORT.variable(), report.toString());
      }
      ranks = new TwoRanks(transport(), options);
      window = ranks.window();
      window.lockAll();
    }

    /** A report proves that the calls were counted, and its absence that they were not. */
    @TearDown
    public void stop() throws IOException {
      window.unlockAll();
      ranks.close();
      boolean reported = false;
      for (String file : List.of("metrics.prom", "traffic.csv", "report.html")) {
        reported |= Files.deleteIfExists(report.resolve(file));
      }
      Files.delete(report);
      if (reported != monitoring.equals("on")) {
        throw new IllegalStateException("monitoring was not " + monitoring);
      }
    }
  }

  /** On shared memory. */
  public static class Shm extends Monitored {
    @Override
    String transport() {
      return "shm";
    }
  }

  /** On TCP over loopback. */
  public static class Tcp extends Monitored {
    @Override
    String transport() {
      return "tcp";
    }
  }

  @Benchmark
  public void shmPut(Shm job) {
    job.window.put(TwoRanks.TARGET, 0, job.word);
  }

  @Benchmark
  public void tcpPutFlush(Tcp job) {
    job.window.put(TwoRanks.TARGET, 0, job.word);
    job.window.flush(TwoRanks.TARGET);
  }
}

package io.oriel.benchmarks;

import static java.util.Objects.requireNonNull;

import io.oriel.JobOptions;
import io.oriel.Window;
import io.oriel.spi.Setting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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

/** What counting adds to the quickest call. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(3)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
public class MonitoringCost {
  /** A job with an epoch open. */
  @State(Scope.Thread)
  @SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls start.
  public static class Monitored {
    @Param({"off", "on"})
    String monitoring;

    final MemorySegment word = Arena.ofAuto().allocate(Long.BYTES);
    Window window;

    @Setup
    public void start() throws IOException {
      boolean on = monitoring.equals("on");
      Path report = Files.createTempDirectory("oriel-benchmark").resolve("report");
      JobOptions options =
          JobOptions.defaults().withSetting(Setting.REPORT.variable(), on ? report.toString() : "");
      TwoRanks ranks = new TwoRanks("shm", options, 1);
      ranks.finishAtExit(() -> delete(requireNonNull(report.getParent())));
      // Only the observer that counts makes this directory.
      if (Files.exists(report) != on) {
        throw new IllegalStateException("monitoring is not " + monitoring);
      }
      window = ranks.window(0);
      window.lockAll();
    }

    @TearDown
    public void stop() {
      window.unlockAll();
    }

    private static void delete(Path directory) {
      try (Stream<Path> tree = Files.walk(directory)) {
        for (Path path : tree.toList().reversed()) {
          Files.delete(path);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Benchmark
  public void shmPut(Monitored job) {
    job.window.put(TwoRanks.TARGET, 0, job.word);
  }
}

package io.oriel.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class OrielMetricsTest {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @Test
  void ranksAndLaterJobsShareAnApplicationsRegistry() {
    registry.config().commonTags("app", "a");
    for (int puts : new int[] {5, 3}) {
      Job.runInProcess(2, _ -> bound(), world -> put(world, puts));
      System.gc();
      for (int rank = 0; rank < 2; rank++) {
        assertThat(registry.scrape())
            .contains(
                "# TYPE oriel_rma_size_bytes histogram\n",
                "oriel_rma_size_bytes_count{app=\"a\",rank=\"%s\",window=\"w\"} %s\n"
                    .formatted(rank, puts),
                "oriel_sync_calls_total{app=\"a\",call=\"fence\",rank=\"%s\",window=\"w\"} 2.0\n"
                    .formatted(rank),
                "op=\"put\",rank=\"%s\",transport=\"local\",window=\"w\"} %s.0\n"
                    .formatted(rank, puts));
      }
    }
  }

  @Test
  void aLaterJobLeavesNothingOfAnEndedOne() {
    assertThatThrownBy(
            () ->
                Job.runInProcess(
                    2,
                    _ -> bound(),
                    world -> {
                      world.allocateWindow(8, WindowOptions.named("old")).fence();
                      if (world.rank() == 1) {
                        throw new IllegalStateException("broken");
                      }
                      world.barrier();
                    }))
        .hasMessageContaining("broken");
    assertThat(registry.scrape()).contains("oriel_peer_failed{", "window=\"old\"");
    Job.runInProcess(2, _ -> bound(), world -> put(world, 1));
    assertThat(registry.scrape())
        .contains("oriel_rma_size_bytes_count{rank=\"1\",window=\"w\"} 1\n")
        .doesNotContain("oriel_peer_failed{", "window=\"old\"");
  }

  @Test
  void aLaterJobReplacesOneThatWasBoundAfterItsEnd() {
    OrielMetrics metrics = new OrielMetrics();
    Job.runInProcess(1, _ -> JobOptions.defaults().with(metrics), world -> put(world, 1));
    metrics.bindTo(registry);
    assertThat(registry.scrape()).contains("window=\"w\"");
    Job.runInProcess(1, _ -> bound(), Communicator::barrier);
    assertThat(registry.scrape()).doesNotContain("window=\"w\"");
  }

  @Test
  void aRunningJobKeepsItsWindowsWhenAnotherStarts() {
    Job.runInProcess(
        1,
        _ -> bound(),
        world -> {
          put(world, 2);
          Job.runInProcess(1, _ -> bound(), Communicator::barrier);
        });
    assertThat(registry.scrape())
        .contains("oriel_rma_size_bytes_count{rank=\"0\",window=\"w\"} 2\n");
  }

  @Test
  void bindsLateAndBesideAReport(@TempDir Path directory) throws IOException {
    OrielMetrics metrics = new OrielMetrics();
    JobOptions options =
        JobOptions.defaults().with(metrics).withSetting("ORIEL_REPORT", directory.toString());
    Job.runInProcess(1, _ -> options, world -> put(world, 7));
    metrics.bindTo(registry);
    String puts = "op=\"put\",rank=\"0\",transport=\"local\",window=\"w\"} 56.0\n";
    assertThat(registry.scrape()).contains(puts);
    assertThat(Files.readString(directory.resolve("metrics.prom"))).contains(puts);
  }

  @Test
  void oneInstanceIsRefusedToASecondRank() {
    JobOptions shared = bound();
    assertThatThrownBy(() -> Job.runInProcess(2, _ -> shared, Communicator::barrier))
        .hasMessageContaining("make one for each rank");
  }

  private JobOptions bound() {
    OrielMetrics metrics = new OrielMetrics();
    metrics.bindTo(registry);
    return JobOptions.defaults().with(metrics);
  }

  private static void put(Communicator world, int times) {
    try (Window window = world.allocateWindow(64, WindowOptions.named("w"))) {
      window.fence();
      for (int i = 0; i < times; i++) {
        window.put(0, 8L * world.rank(), MemorySegment.ofArray(new long[1]));
      }
      window.fence();
    }
  }
}

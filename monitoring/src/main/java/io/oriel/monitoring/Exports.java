package io.oriel.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.oriel.Communicator;
import io.oriel.spi.RankInfo;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One rank's endpoint and its part in the report. The thread that runs the job calls it. */
final class Exports {
  /** Longer than the sample scrape interval, and shorter than the launcher's grace. */
  private static final Duration LAST_CHANCE = Duration.ofMillis(1500);

  private final RankCounts counts;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final boolean reporting;
  private final @Nullable ReportDirectory directory;
  private final @Nullable MetricsEndpoint endpoint;

  private volatile boolean unfinished;

  Exports(RankInfo rank, Optional<Integer> port, Optional<String> report) {
    counts = new RankCounts(rank);
    counts.subscribe(new Binding(registry, rank.rank())::register);
    reporting = report.isPresent();
    directory = reporting && rank.rank() == 0 ? ReportDirectory.open(report.get()) : null;
    endpoint =
        port.isEmpty()
            ? null
            : new MetricsEndpoint(
                rank.rank(),
                new InetSocketAddress(rank.address(), port.get()),
                registry.getPrometheusRegistry());
  }

  RankCounts counts() {
    return counts;
  }

  void starting(Communicator world) {
    if (endpoint != null) {
      List<String> targets = new ArrayList<>();
      collect(world, endpoint.target().getBytes(UTF_8), t -> targets.add(new String(t, UTF_8)));
      endpoint.announce(targets);
    }
    unfinished = true;
  }

  void finishing(Communicator world) {
    unfinished = false;
    if (reporting) {
      Report report = new Report();
      collect(world, Report.part(counts, registry.scrape()), report::add);
      if (directory != null) {
        directory.write(report);
      }
    }
  }

  /** After a failure the endpoint stays a little, so that a scrape can learn of it. */
  void close() {
    if (endpoint != null) {
      try {
        Thread.sleep(unfinished ? LAST_CHANCE : Duration.ZERO);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      endpoint.close();
    }
    registry.close();
  }

  /** Gives rank 0 each rank's part, in order. Parts differ in length, which rules out a gather. */
  private static void collect(Communicator world, byte[] mine, Consumer<byte[]> atRoot) {
    if (world.rank() != 0) {
      world.send(0, 0, MemorySegment.ofArray(mine));
      return;
    }
    atRoot.accept(mine);
    for (int rank = 1; rank < world.size(); rank++) {
      byte[] part = new byte[Math.toIntExact(world.probe(rank, 0).bytes())];
      world.recv(rank, 0, MemorySegment.ofArray(part));
      atRoot.accept(part);
    }
  }
}

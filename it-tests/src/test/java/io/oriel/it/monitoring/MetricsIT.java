package io.oriel.it.monitoring;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsIT {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @TempDir Path directory;

  /** Makes a known number of calls, then waits until the file that it is given exists. */
  public static final class Traffic {
    private Traffic() {}

    public static void main(String[] args) {
      Job.run(world -> run(world, Path.of(args[0])));
    }

    private static void run(Communicator world, Path stop) throws InterruptedException {
      int peer = 1 - world.rank();
      try (Window window = world.allocateWindow(128, WindowOptions.named("a \"b\""));
          Epoch _ = window.lockAll();
          ExecutorService threads = Executors.newFixedThreadPool(4)) {
        for (int i = 0; i < 1000 * (world.rank() + 1); i++) {
          threads.execute(() -> window.put(peer, 0, MemorySegment.ofArray(new byte[24])));
        }
        window.get(peer, 32, MemorySegment.ofArray(new byte[40]));
        window.fetchAndOp(peer, 96, Op.SUM, 1L);
      }
      world.barrier();
      System.out.println("counted");
      while (!Files.exists(stop)) {
        Thread.sleep(20);
      }
    }
  }

  @Test
  void eachRankServesItsExactCounts() throws Exception {
    int port = twoFreePorts();
    try (Command job = Command.start(traffic("--metrics-port=" + port))) {
      job.awaitOutput("counted", LIMIT);
      for (int rank = 0; rank < 2; rank++) {
        assertThat(scrape(port + rank))
            .filteredOn(line -> !line.startsWith("#") && !line.endsWith(" 0.0"))
            .containsExactlyInAnyOrder(
                sample("operations", "put", rank, 1000 * (rank + 1)),
                sample("bytes", "put", rank, 24_000 * (rank + 1)),
                sample("operations", "get", rank, 1),
                sample("bytes", "get", rank, 40),
                sample("operations", "fetch_and_op", rank, 1),
                sample("bytes", "fetch_and_op", rank, 8));
      }
      Files.createFile(stopFile());
      assertThat(job.await(LIMIT)).isEqualTo(new Result(0, "counted\ncounted\n", ""));
    }
  }

  @Test
  void aTakenPortIsAClearError() throws Exception {
    int port = twoFreePorts();
    try (ServerSocket _ = new ServerSocket(port + 1, 1, LOOPBACK)) {
      Result result = Command.run(traffic("--metrics-port=" + port), LIMIT);
      assertThat(result.status()).isNotZero();
      assertThat(result.err()).hasLineCount(1).contains("port " + (port + 1), "--metrics-port");
    }
  }

  @Test
  void whenOffNoMetricsLibraryIsLoaded() throws Exception {
    Files.createFile(stopFile());
    assertThat(Oriel.output(traffic("-J-verbose:class")).lines())
        .anyMatch(line -> line.contains("io.oriel.monitoring."))
        .noneMatch(line -> line.contains("io.micrometer") || line.contains("io.prometheus"));
  }

  private ProcessBuilder traffic(String option) {
    ProcessBuilder builder = Oriel.command("run", "-n", "2", "--transport", "tcp", option);
    builder
        .command()
        .addAll(List.of("-cp", Oriel.TEST_CLASSES, Traffic.class.getName(), stopFile().toString()));
    return builder;
  }

  private Path stopFile() {
    return directory.resolve("stop");
  }

  private static String sample(String name, String op, int rank, double value) {
    return "oriel_rma_%s_total{op=\"%s\",rank=\"%s\",transport=\"tcp\",window=\"a \\\"b\\\"\"} %s"
        .formatted(name, op, rank, value);
  }

  private static List<String> scrape(int port) throws IOException {
    URI metrics = URI.create("http://127.0.0.1:" + port + "/metrics");
    try (InputStream body = metrics.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(body.readAllBytes(), UTF_8).lines().toList();
    }
  }

  /** Below the range from which the kernel gives ports to the job's own sockets. */
  private static int twoFreePorts() throws IOException {
    for (int port = 19_400; port < 20_000; port += 2) {
      try (ServerSocket _ = new ServerSocket(port, 1, LOOPBACK);
          ServerSocket _ = new ServerSocket(port + 1, 1, LOOPBACK)) {
        return port;
      } catch (BindException taken) {
        // Try the next pair.
      }
    }
    throw new BindException("no two free ports");
  }
}

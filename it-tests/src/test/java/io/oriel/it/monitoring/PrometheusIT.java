package io.oriel.it.monitoring;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.it.rdma.Guest;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped configuration, rules and dashboard, against a real Prometheus and a real job. */
class PrometheusIT {
  private static final int RANKS = 4;
  private static final Path SHIPPED = Command.ROOT.resolve("monitoring");
  private static final Pattern VALUE = Pattern.compile("\"value\":\\[[^,]*,\"([^\"]*)\"]");
  private static final Pattern EXPRESSION = Pattern.compile("\"expr\": \"((?:[^\"\\\\]|\\\\.)*)\"");

  @TempDir Path directory;

  private int serverPort;

  /** Prints the metrics of a job on verbs. */
  public static final class OnVerbs {
    private OnVerbs() {}

    public static void main(String[] args) throws IOException {
      Path report = Path.of(args[0]);
      JobOptions options =
          JobOptions.defaults().withTransport("rdma").withSetting("ORIEL_REPORT", args[0]);
      Job.runInProcess(2, _ -> options, Traffic::count);
      System.out.print(Files.readString(report.resolve("metrics.prom")));
    }
  }

  @Test
  void theAlertRulesPassTheirTests() throws Exception {
    Tools.promtool(Command.of("promtool", "test", "rules", "monitoring/alerts-test.yml"));
  }

  @Test
  void discoversScrapesAndAlerts() throws Exception {
    Needs.program("prometheus");
    int port = Tools.freePorts(RANKS + 1);
    serverPort = port + RANKS;
    Path stop = directory.resolve("stop");
    ProcessBuilder traffic =
        Tools.traffic(RANKS, stop, "--transport=rdma,tcp", "--metrics-port=" + port);
    // So that the job falls back to TCP even on a host that has verbs.
    traffic.environment().put("ORIEL_RDMA_MAX_REGISTERED", "0");
    HttpServer replay = replay(verbsExposition());
    try (Command job = Command.start(traffic);
        Command _ = Command.start(prometheus(port, replay.getAddress().getPort()))) {
      job.awaitOutput("counted", LIMIT);
      awaitValue("count(up{job='oriel'} == 1)", RANKS);
      exactCounts();
      Tools.checkMetrics(
          Files.writeString(directory.resolve("live"), Tools.fetch(port, "/metrics")));
      awaitValue("count(oriel_verbs_work_requests_total{opcode='fetch_add'} > 0)", 2);
      dashboardHasData();
      awaitValue("count(ALERTS{alertname='OrielFellBackToTcp',refused='rdma'}) > bool 0", 1);
      assertThat(query("ALERTS{alertname='OrielPeerFailed'}")).isEmpty();
      Files.move(Files.writeString(directory.resolve("order"), "die"), stop);
      assertThat(job.await(LIMIT).status()).isEqualTo(9);
      awaitValue("ALERTS{alertname='OrielPeerFailed',alertstate='firing',peer='3'}", 1);
    } finally {
      replay.stop(0);
    }
  }

  private void exactCounts() throws Exception {
    String window = "window='a \"b\"'";
    for (int rank = 0; rank < RANKS; rank++) {
      int puts = 100 * (rank + 1);
      String own = "rank='" + rank + "',";
      String put = own + window + ",op='put',transport='tcp'";
      awaitSum("rma_operations_total", put, puts);
      awaitSum("rma_bytes_total", put, 24 * puts);
      awaitSum(
          "peer_bytes_total", own + "kind='rma',peer='" + (rank + 1) % RANKS + "'", 24 * puts + 48);
    }
    awaitSum("rma_operations_total", "", 1000 + 2 * RANKS);
    awaitSum("rma_bytes_total", "op='get'", 40 * RANKS);
    awaitSum("rma_size_bytes_bucket", "le=~'8(.0)?'", RANKS);
    awaitSum("sync_calls_total", window, 3 * RANKS);
    awaitSum("sync_calls_total", window + ",call='lock_all'", RANKS);
    awaitSum("sync_wait_seconds_count", window + ",wait='flush'", RANKS);
    awaitSum("messages_total", "", 2 * RANKS);
    awaitSum("message_bytes_total", "call='recv'", 10 * RANKS);
    awaitSum("peer_bytes_total", "kind='message'", 10 * RANKS);
    awaitSum("probes_total", "call='iprobe',result='miss'", RANKS);
    awaitSum("probes_total", "call='probe',result='hit'", RANKS);
    awaitSum("errors_total", "class='RMA_RANGE'", RANKS);
    awaitSum("collectives_total", "call!='barrier',call!='all_reduce'", 0);
    awaitValue("sum(oriel_locks_contended_total{window='busy'}) > bool 0", 1);
  }

  private void dashboardHasData() throws Exception {
    List<String> queries =
        EXPRESSION
            .matcher(Files.readString(SHIPPED.resolve("dashboard.json")))
            .results()
            .map(found -> found.group(1).replace("\\\"", "\""))
            .toList();
    assertThat(queries).hasSizeGreaterThan(20);
    for (String query : queries) {
      String jobs = query.contains("oriel_verbs") ? "verbs" : "oriel";
      await(
          query.replace("$job", jobs).replace("$__rate_interval", "1m").replace("$__range", "5m"),
          values -> values.stream().anyMatch(Double::isFinite));
    }
  }

  /** The guest has no network, so the server scrapes a copy of what its ranks exposed. */
  private String verbsExposition() throws Exception {
    String report = directory.resolve("verbs").toString();
    Command.Result result =
        Command.run(Guest.withVerbs(Guest.java(OnVerbs.class.getName(), report)), Guest.LIMIT);
    assertThat(result.status()).as(result.err()).isZero();
    Tools.checkMetrics(Files.writeString(directory.resolve("verbs.prom"), result.out()));
    return result.out();
  }

  private static HttpServer replay(String exposition) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(Tools.LOOPBACK, 0), 0);
    server.createContext(
        "/metrics",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(exposition.getBytes(UTF_8));
          }
        });
    server.start();
    return server;
  }

  private ProcessBuilder prometheus(int jobPort, int replayPort) throws IOException {
    Files.copy(SHIPPED.resolve("alerts.yml"), directory.resolve("alerts.yml"));
    String configuration =
        Files.readString(SHIPPED.resolve("prometheus.yml")).replace(":9400", ":" + jobPort)
            + "  - {job_name: verbs, static_configs: [{targets: ['127.0.0.1:%s']}]}\n"
                .formatted(replayPort);
    return Command.of(
        "prometheus",
        "--config.file=" + Files.writeString(directory.resolve("prometheus.yml"), configuration),
        "--storage.tsdb.path=" + directory.resolve("data"),
        "--web.listen-address=127.0.0.1:" + serverPort);
  }

  private void awaitSum(String metric, String labels, double expected) throws Exception {
    awaitValue("sum(oriel_%s{job='oriel',%s})".formatted(metric, labels), expected);
  }

  private void awaitValue(String query, double expected) throws Exception {
    await(query, List.of(expected)::equals);
  }

  private void await(String query, Predicate<List<Double>> wanted) throws Exception {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    Object last;
    do {
      try {
        List<Double> values = query(query);
        if (wanted.test(values)) {
          return;
        }
        last = values;
      } catch (IOException notReady) {
        last = notReady;
      }
      Thread.sleep(200);
    } while (System.nanoTime() - deadline < 0);
    throw new AssertionError(query + " gave " + last);
  }

  private List<Double> query(String query) throws IOException {
    String answer =
        Tools.fetch(serverPort, "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
    return VALUE
        .matcher(answer)
        .results()
        .map(value -> Double.valueOf(value.group(1).replace("Inf", "Infinity")))
        .toList();
  }
}

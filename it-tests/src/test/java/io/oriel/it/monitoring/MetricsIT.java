package io.oriel.it.monitoring;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher's monitoring options, and the manual's observer. */
class MetricsIT {
  @TempDir Path directory;

  @Test
  void eachRankServesItsCountsAndTheReportHasThemAll() throws Exception {
    int port = Tools.freePorts(2);
    Path report = directory.resolve("new/report");
    String puts =
        "oriel_rma_operations_total{op=\"put\",rank=\"%s\",transport=\"shm\",window=\"a \\\"b\\\"\"} %s\n";
    try (Command job = Command.start(traffic("--metrics-port=" + port, "--report=" + report))) {
      job.awaitOutput("counted", LIMIT);
      assertThat(Tools.fetch(port, "/metrics")).contains(puts.formatted(0, 100.0));
      assertThat(Tools.fetch(port + 1, "/metrics")).contains(puts.formatted(1, 200.0));
      Files.createFile(stopFile());
      assertThat(job.await(LIMIT)).isEqualTo(new Result(0, "counted\ncounted\n", ""));
    }
    assertThat(report.resolve("metrics.prom"))
        .content()
        .contains(puts.formatted(0, 100.0), puts.formatted(1, 200.0));
    assertThat(report.resolve("traffic.csv"))
        .hasContent(
            """
            origin,target,rma_operations,rma_bytes,messages,message_bytes
            0,0,0,0,0,0
            0,1,102,2448,1,10
            1,0,202,4848,1,10
            1,1,0,0,0,0
            """);
  }

  @Test
  void aTakenPortIsAClearError() throws Exception {
    int port = Tools.freePorts(2);
    try (ServerSocket _ = new ServerSocket(port + 1, 1, Tools.LOOPBACK)) {
      assertRefused("--metrics-port=" + port, "port " + (port + 1), "--metrics-port");
    }
  }

  @Test
  void anUnusableReportDirectoryStopsTheJobFromStarting() throws Exception {
    Path file = Files.createFile(directory.resolve("file"));
    assertRefused("--report=" + file, file.toString(), "not a directory", "--report");
  }

  @Test
  void whenOffNoMetricsLibraryIsLoaded() throws Exception {
    Files.createFile(stopFile());
    assertThat(Oriel.output(traffic("-J-verbose:class")).lines())
        .anyMatch(line -> line.contains("io.oriel.monitoring."))
        .noneMatch(
            Pattern.compile("io.micrometer|io.prometheus|monitoring.(RankCounts|SlowSync)")
                .asPredicate());
  }

  @Test
  void theManualsObserverRuns() throws Exception {
    Matcher example =
        Pattern.compile("## Your own observer.*?```java\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Command.ROOT.resolve("docs/monitoring.md")));
    assertThat(example.find()).isTrue();
    assertThat(example.group(1).lines()).hasSizeLessThanOrEqualTo(20);
    Path source = Files.writeString(directory.resolve("Fences.java"), example.group(1));
    assertThat(Oriel.output(Oriel.command("run", "-n", "2", source.toString())))
        .matches("(fence on grid took \\d+ ns\n){2}");
  }

  private void assertRefused(String option, String... words) throws Exception {
    Result result = Command.run(traffic(option), LIMIT);
    assertThat(result.status()).isNotZero();
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).hasLineCount(1).contains(words);
  }

  private ProcessBuilder traffic(String... options) {
    return Tools.traffic(2, stopFile(), options);
  }

  private Path stopFile() {
    return directory.resolve("stop");
  }
}

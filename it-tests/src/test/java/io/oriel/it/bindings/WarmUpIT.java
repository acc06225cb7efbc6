package io.oriel.it.bindings;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ORIEL_WARM_UP. */
class WarmUpIT {
  @TempDir Path directory;

  /** A limit of an hour is far beyond the test's own, so that run must end by itself. */
  @ParameterizedTest
  @CsvSource({"1, shm, 1h", "3, shm, 1s", "2, tcp, 1s"})
  void itRunsUnseenByTheProgramAndItsProfiler(int ranks, String transport, String limit)
      throws Exception {
    String program = Compilers.c(directory, "tickets.c interposer.c");
    Path report = directory.resolve("report");
    ProcessBuilder job = job(ranks, limit, "--transport", transport, "--report=" + report, program);

    List<String> lines = Oriel.output(job).lines().toList();

    assertThat(lines).containsOnly("C counts " + 5 * ranks, "intercepted 5").hasSize(ranks + 1);
    assertThat(Files.readAllLines(report.resolve("metrics.prom")))
        .anyMatch(line -> line.matches("oriel_rma_operations_total.*\"warm-up\".* [1-9].*"));
  }

  @Test
  void aJavaRankAmongCRanksIsNamed() throws Exception {
    String choose = "[ $ORIEL_RANK = 1 ] || exec $0; exec bin/oriel exec -cp $1 $2";
    ProcessBuilder job = job(2, "1s", "sh", "-c", choose, Compilers.c(directory, "tickets.c"));
    Collections.addAll(job.command(), Oriel.TEST_CLASSES, Tickets.class.getName());

    Command.Result result = Command.run(job, Oriel.LIMIT);

    assertThat(result.status()).isNotZero();
    assertThat(result.err())
        .contains(
            "ORIEL_WARM_UP is in force on rank 0, but off (not set, or a Java program) on rank 1");
  }

  @ParameterizedTest
  @CsvSource({
    "0.001s, '', '', true",
    "0, '', '', false",
    "0.0s, '', '', false",
    "1s, -J-Doriel.warm.up=, '', false",
    "1s, -J-DORIEL_WARM_UP=0, '', false",
    "0, '', -Doriel.warm.up=0.001s, true",
    "0, -J-Doriel.warm.up=0, -Doriel.warm.up=1s, false"
  })
  void theJitKeepsEveryBranchOnlyIfThereIsAWarmUp(
      String limit, String override, String toolOptions, boolean warms) throws Exception {
    ProcessBuilder job = job(1, limit, "-J-XX:+PrintCommandLineFlags");
    job.environment().put("JAVA_TOOL_OPTIONS", toolOptions);
    if (!override.isEmpty()) {
      job.command().add(override);
    }
    job.command().add(Compilers.c(directory, "tickets.c"));

    Command.Result result = Command.run(job, Oriel.LIMIT);

    assertThat(result.err().lines()).containsOnly("Picked up JAVA_TOOL_OPTIONS: " + toolOptions);
    assertThat(result.status()).isZero();
    assertThat(result.out().contains("-XX:PerMethodTrapLimit=0")).isEqualTo(warms);
  }

  private static ProcessBuilder job(int ranks, String limit, String... arguments) {
    ProcessBuilder job = Oriel.command("run", "-n", Integer.toString(ranks));
    Collections.addAll(job.command(), arguments);
    job.environment().put("ORIEL_WARM_UP", limit);
    return job;
  }
}

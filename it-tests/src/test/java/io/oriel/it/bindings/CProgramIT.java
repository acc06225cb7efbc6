package io.oriel.it.bindings;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** C programs, built with {@code oriel cc} and run as a user would. */
class CProgramIT {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"one_sided.c,shm", "one_sided.c,tcp", "two_sided.c,shm"})
  void callsDoWhatTheStandardSays(String source, String transport) throws Exception {
    String program = Compilers.c(directory, source);
    assertThat(Oriel.output(Oriel.command("run", "-n", "3", "--transport", transport, program)))
        .isEqualTo("ok\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"8192", "hard"})
  void withoutALauncherItIsAJobOfOneAndKeepsItsProcess(String stack) throws Exception {
    String program = Compilers.c(directory, "process.c");
    ProcessBuilder alone = Command.of("bash", "-c", "ulimit -Ss $1; exec $0", program, stack);
    alone.environment().put("LC_ALL", "C.UTF-8");
    assertThat(Oriel.output(alone)).isEqualTo("ok\n");
  }

  @Test
  void aProfilerInterposesWhetherLinkedOrPreloaded() throws Exception {
    String linked = Compilers.c(directory, "tickets.c interposer.c");
    String plain = Compilers.c(directory, "tickets.c");
    String preload = "LD_PRELOAD=" + Compilers.c(directory, "-shared -fPIC interposer.c");

    assertThat(Oriel.output(Oriel.command("exec", linked)))
        .isEqualTo("C counts 5\nintercepted 5\n");
    assertThat(Oriel.output(Oriel.command("run", "-n", "2", "env", preload, plain)).lines())
        .containsExactlyInAnyOrder("C counts 10", "intercepted 5", "intercepted 5");
  }

  @Test
  void aCRankAndAJavaRankShareAWindowAndAReport() throws Exception {
    String choose = "[ $ORIEL_RANK = 1 ] || exec $0; exec bin/oriel exec -cp $1 $2";
    Path report = directory.resolve("report");
    ProcessBuilder job = Oriel.command("run", "-n", "2", "--report", report.toString());
    Collections.addAll(job.command(), "sh", "-c", choose, Compilers.c(directory, "tickets.c"));
    Collections.addAll(job.command(), Oriel.TEST_CLASSES, Tickets.class.getName());

    Command.Result result = Command.run(job, Oriel.LIMIT);

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out()).isEqualTo("C counts 105\n");
    assertThat(Files.readAllLines(report.resolve("metrics.prom")))
        .filteredOn(line -> line.matches("oriel_rma_operations_total.*rank=\"0\".*\"tickets\".*"))
        .anyMatch(line -> line.contains("fetch_and_op") && line.matches(".* 5(\\.0)?"));
  }

  @Test
  void aProgramOfAnotherMpiIsRefused() throws Exception {
    String library = Compilers.c(directory, "-shared -fPIC -Wl,-soname,libmpi.so.40 interposer.c");
    Command.Result result = Oriel.run("exec", Compilers.c(directory, "tickets.c " + library));
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("libmpi.so.40", "oriel cc");
  }
}

package io.oriel.it.bindings;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a C program that goes wrong is told, and what its user is. */
class CErrorIT {
  @TempDir static Path directory;
  private static String program;

  @BeforeAll
  static void build() throws Exception {
    program = Compilers.c(directory, "errors.c");
  }

  @Test
  void errorsBecomeCodesThroughTheHandlerInForce() throws Exception {
    assertThat(Oriel.output(Oriel.command("run", "-n", "2", program, "return")))
        .contains("got this far");
  }

  @ParameterizedTest
  @CsvSource({
    "fatal, 1, rank 1 failed: MPI_Win_unlock: .*\\(MPI_ERR_RMA_SYNC\\)",
    "abort, 42, rank 1 failed: MPI_Abort was called with code 42",
    "leave, 1, rank 1 exited without finishing .*MPI_Finalize"
  })
  void theCauseIsShownOnceAndOutputSurvives(String how, int status, String line) throws Exception {
    Command.Result result = Oriel.run("run", "-n", "2", program, how);
    assertThat(result.err()).matches("oriel: " + line + "\n");
    assertThat(result.status()).isEqualTo(status);
    assertThat(result.out()).contains("rank 1 got this far");
  }

  @ParameterizedTest
  @CsvSource({
    "early, MPI_Barrier: called before MPI_Init",
    "late, MPI_Win_sync: called after MPI_Finalize"
  })
  void aCallOutsideTheJobIsNamed(String when, String message) throws Exception {
    Command.Result result = Oriel.run("exec", program, when);
    assertThat(result.err()).startsWith("oriel: " + message).hasLineCount(1);
    assertThat(result.status()).isEqualTo(1);
  }
}

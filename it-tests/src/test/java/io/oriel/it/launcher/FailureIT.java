package io.oriel.it.launcher;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailureIT {
  private static final Duration PROMISED = Duration.ofSeconds(5);

  @TempDir Path temporary;

  @ParameterizedTest
  @ValueSource(strings = {"throw", "throw-among-busy", "throw-on-other-thread"})
  void aRankThatThrowsEndsTheJobWithItsTrace(String scenario) throws Exception {
    Result result = endOf(scenario);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err())
        .contains("oriel: rank 2 failed: java.lang.IllegalStateException: boom at 2\n\tat ")
        .contains("Scenarios.boom(")
        .doesNotContain("OrielException");
  }

  @Test
  void aRankThatDiesGivesTheJobItsStatus() throws Exception {
    assertThat(endOf("halt"))
        .extracting(Result::status, Result::err)
        .containsExactly(7, "oriel: rank 2 exited with status 7\n");
  }

  @Test
  void aRankThatExitsInTheMiddleOfTheJobFailsIt() throws Exception {
    Result result = endOf("exit-0");
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).startsWith("oriel: rank 2 exited without finishing").hasLineCount(1);
  }

  @Test
  void aKilledRankIsNamed() throws Exception {
    try (Command job = ready(Oriel.scenario(3, "wait"))) {
      List<ProcessHandle> ranks = job.process().descendants().toList();
      long culprit = Long.parseLong(job.out().substring(Scenarios.READY.length()).strip());
      ProcessHandle.of(culprit).orElseThrow().destroyForcibly();
      assertThat(job.await(PROMISED))
          .extracting(Result::status, Result::err)
          .containsExactly(137, "oriel: rank 2 exited with status 137 (SIGKILL)\n");
      assertNothingIsLeft(ranks);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1"})
  void aRankThatNeverJoinsDoesNotHangTheOthers(String absent) throws Exception {
    Result result = Command.run(Oriel.scenario(3, "absent", absent), Duration.ofSeconds(30));
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).startsWith("oriel: rank " + absent + " exited without joining");
  }

  /** A terminal sends Ctrl-C to the whole process group, which the minus sign stands for. */
  @ParameterizedTest
  @CsvSource({
    "stubborn, INT, -, 130",
    "wait, INT, -, 130",
    "stubborn, TERM, '', 143",
    "stubborn, KILL, '', 137"
  })
  void aSignalLeavesNothingBehind(String scenario, String signal, String group, int status)
      throws Exception {
    ProcessBuilder builder = Oriel.scenario(3, scenario);
    builder.command().addAll(0, List.of("env", "--default-signal=INT", "setsid"));
    try (Command job = ready(builder)) {
      List<ProcessHandle> family = job.process().descendants().toList();
      assertThat(family).hasSize(scenario.equals("stubborn") ? 6 : 3);
      String kill = "kill -s " + signal + " -- " + group + job.process().pid();
      Oriel.output(Command.of("bash", "-c", kill));
      assertThat(job.await(PROMISED))
          .extracting(Result::status, Result::err)
          .containsExactly(status, "");
      assertNothingIsLeft(family);
    }
  }

  @Test
  void anErrorThatAllRanksShareIsOneLine() throws Exception {
    Result result = Oriel.run("run", "-n", "3", "--transport", "pigeon", "examples/Tour.java");
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).hasLineCount(1).contains("could not start", "pigeon", "tcp");
  }

  private Result endOf(String scenario) throws Exception {
    try (Command job = ready(Oriel.scenario(3, scenario))) {
      List<ProcessHandle> ranks = job.process().descendants().toList();
      Result result = job.await(PROMISED);
      assertNothingIsLeft(ranks);
      return result;
    }
  }

  private Command ready(ProcessBuilder builder) throws Exception {
    builder.environment().put("TMPDIR", temporary.toString());
    Command job = Command.start(builder);
    try {
      job.awaitOutput(Scenarios.READY, LIMIT);
      return job;
    } catch (AssertionError e) {
      job.close();
      throw e;
    }
  }

  private void assertNothingIsLeft(List<ProcessHandle> family) throws Exception {
    long deadline = System.nanoTime() + PROMISED.toNanos();
    while (family.stream().anyMatch(FailureIT::runs) && System.nanoTime() < deadline) {
      Thread.sleep(20);
    }
    List<ProcessHandle> left = family.stream().filter(FailureIT::runs).toList();
    left.forEach(ProcessHandle::destroyForcibly);
    assertThat(left).isEmpty();
    assertThat(temporary).isEmptyDirectory();
  }

  /** In a container, nothing may reap an orphan, and Java counts a zombie as alive. */
  private static boolean runs(ProcessHandle process) {
    try {
      return !Files.readString(Path.of("/proc/" + process.pid() + "/status")).contains("zombie");
    } catch (IOException gone) {
      return false;
    }
  }
}

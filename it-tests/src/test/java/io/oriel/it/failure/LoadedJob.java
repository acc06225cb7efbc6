package io.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.rdma.Guest;
import io.oriel.it.support.Command;
import io.oriel.spi.JobSecret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The processes of a job that runs {@link Load}, joined through the environment. */
final class LoadedJob implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private final Path scratch;
  private final Path ledgerFile;
  private final Ledger ledger;
  private final String secret = HexFormat.of().formatHex(JobSecret.randomBytes(16));
  private final Map<String, String> environment = new HashMap<>();
  private final List<Command> ranks = new ArrayList<>();

  LoadedJob(Path parent, String transport) throws IOException {
    Path directory = Files.createTempDirectory(parent, "job");
    scratch = Files.createDirectory(directory.resolve("tmp"));
    ledgerFile = directory.resolve("ledger");
    ledger = new Ledger(ledgerFile);
    Path secretFile = Files.writeString(Files.createTempFile(directory, "secret", ""), secret);
    set("SECRET_FILE", secretFile.toString());
    set("COORDINATOR", "unix:" + directory.resolve("control"));
    set("SIZE", Integer.toString(Load.RANKS));
    set("JOIN_TIMEOUT", "3m");
    set("TRANSPORT", transport);
  }

  LoadedJob set(String setting, String value) {
    environment.put("ORIEL_" + setting, value);
    return this;
  }

  void start(IntFunction<String> task) throws Exception {
    start(task, (_, command) -> Command.of(command));
  }

  /** Returns once all ranks are at work. */
  void start(IntFunction<String> task, BiFunction<Integer, String[], ProcessBuilder> place)
      throws Exception {
    for (int rank = 0; rank < Load.RANKS; rank++) {
      List<String> java =
          Guest.java(
              "-Djava.io.tmpdir=" + scratch,
              Load.class.getName(),
              ledgerFile.toString(),
              task.apply(rank));
      ProcessBuilder builder = place.apply(rank, java.toArray(String[]::new));
      builder.environment().putAll(environment);
      builder.environment().put("ORIEL_RANK", Integer.toString(rank));
      ranks.add(Command.start(builder));
    }
    for (Command rank : ranks) {
      rank.awaitOutput("working", LIMIT);
    }
  }

  /** Returns the time, on the clock that all processes of a Linux host share. */
  long kill(int rank) {
    long now = System.nanoTime();
    ranks.get(rank).process().destroyForcibly();
    return now;
  }

  void signal(String name, int... targets) throws Exception {
    StringBuilder script = new StringBuilder("kill -" + name);
    IntStream.of(targets).forEach(rank -> script.append(" " + ranks.get(rank).process().pid()));
    assertThat(Command.run(Command.of("sh", "-c", script.toString()), LIMIT).status()).isZero();
  }

  /** The rank caught PROC_FAILED in time, found its memory right, and closed. Returns the error. */
  String failureSeenBy(int rank, long sinceNanos, Duration within) throws Exception {
    String[] report = lastLine(rank).split(" ", 3);
    assertThat(report).hasSize(3).contains("PROC_FAILED");
    assertThat(Duration.ofNanos(Long.parseLong(report[0]) - sinceNanos))
        .as("the time until rank %d heard: %s", rank, report[2])
        .isBetween(Duration.ZERO, within);
    return report[2];
  }

  void assertFinishesWell() throws Exception {
    ledger.askToStop();
    for (int rank = 0; rank < Load.RANKS; rank++) {
      assertThat(lastLine(rank)).isEqualTo("finished");
    }
  }

  void assertNothingIsLeft() throws IOException {
    assertThat(scratch).isEmptyDirectory();
    assertThat(scratch.resolveSibling("control")).doesNotExist();
  }

  private String lastLine(int rank) throws Exception {
    Command.Result result = ranks.get(rank).await(LIMIT);
    String output = result.out() + result.err();
    assertThat(result.status()).as("rank %d: %s", rank, output).isZero();
    assertThat(output).doesNotContain(secret);
    return result.out().lines().toList().getLast();
  }

  @Override
  public void close() throws IOException {
    for (Command rank : ranks) {
      rank.close();
    }
  }
}

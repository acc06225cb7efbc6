package io.oriel.it.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Command lines of bin/oriel. */
public final class Oriel {
  public static final Duration LIMIT = Duration.ofMinutes(2);
  public static final String TEST_CLASSES =
      Command.ROOT.resolve("it-tests/target/test-classes").toString();

  private Oriel() {}

  public static ProcessBuilder command(String... args) {
    return Command.of(
        Stream.concat(Stream.of(Command.ORIEL), Stream.of(args)).toArray(String[]::new));
  }

  public static Result run(String... args) throws Exception {
    return Command.run(command(args), LIMIT);
  }

  /** The output of a command that must succeed, with nothing on stderr. */
  public static String output(ProcessBuilder command) throws Exception {
    Result result = Command.run(command, LIMIT);
    assertThat(result.err()).isEmpty();
    assertThat(result.status()).isZero();
    return result.out();
  }

  /** Runs one of the {@link Scenarios} over TCP. */
  static ProcessBuilder scenario(int ranks, String... args) {
    ProcessBuilder builder = command("run", "-n", Integer.toString(ranks), "--transport", "tcp");
    builder.command().addAll(List.of("-cp", TEST_CLASSES, Scenarios.class.getName()));
    builder.command().addAll(List.of(args));
    return builder;
  }

  /** Puts a command into a bash script, where it is "$@". */
  static ProcessBuilder inShell(String script, ProcessBuilder command) {
    command.command().addAll(0, List.of("bash", "-o", "pipefail", "-c", script, "bash"));
    return command;
  }
}

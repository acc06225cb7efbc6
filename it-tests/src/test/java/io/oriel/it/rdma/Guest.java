package io.oriel.it.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs commands on real verbs: on this host if it has an active port, or else on Soft-RoCE. */
public final class Guest {
  public static final Duration LIMIT = Duration.ofMinutes(15);

  private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

  private Guest() {}

  /** Wherever there are verbs. */
  public static ProcessBuilder withVerbs(List<String> command) throws IOException {
    return hostHasActivePort() ? prepare(command) : emulated(command);
  }

  /** Always in a guest of its own, for a command that changes the machine or needs a cable. */
  public static ProcessBuilder emulated(List<String> command) {
    Needs.program("qemu-system-x86_64");
    String runner = Command.ROOT.resolve("it-tests/bin/softroce-run").toString();
    ProcessBuilder builder = prepare(Stream.concat(Stream.of(runner), command.stream()).toList());
    // On a busy host, each of two virtual CPUs spends much of its time waiting for the other.
    builder.environment().putIfAbsent("SOFTROCE_CPUS", "1");
    builder.environment().put("SOFTROCE_READONLY", "1");
    builder.environment().put("SOFTROCE_TIMEOUT", String.valueOf(LIMIT.toSeconds() - 10));
    return builder;
  }

  /** A JVM on the tests' class path that starts quickly under emulation. */
  public static List<String> java(String... arguments) {
    Stream<String> jvm =
        Stream.of(
            JAVA_HOME.resolve("bin/java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Dproject.root=" + Command.ROOT,
            "-cp",
            System.getProperty("java.class.path"));
    return Stream.concat(jvm, Stream.of(arguments)).toList();
  }

  /**
   * A JVM that runs the tests which JUnit's console options select, and fails if there are none.
   */
  public static List<String> junit(Map<String, String> properties, String... selectors) {
    List<String> arguments = new ArrayList<>();
    properties.forEach((name, value) -> arguments.add("-D" + name + "=" + value));
    Collections.addAll(
        arguments,
        "org.junit.platform.console.ConsoleLauncher",
        "execute",
        "--disable-banner",
        "--disable-ansi-colors",
        "--fail-if-no-tests",
        "--include-engine=junit-jupiter",
        "--include-classname=.*");
    Collections.addAll(arguments, selectors);
    return java(arguments.toArray(String[]::new));
  }

  /** Shows the output, and fails with it unless the command succeeds. */
  public static Command.Result passes(ProcessBuilder builder) throws Exception {
    Command.Result result = Command.run(builder, LIMIT);
    assertThat(result.status()).as("%s%s", result.out(), result.err()).isZero();
    System.out.print(result.out());
    return result;
  }

  private static ProcessBuilder prepare(List<String> command) {
    ProcessBuilder builder = Command.of(command.toArray(String[]::new));
    builder.environment().put("JAVA_HOME", JAVA_HOME.toString());
    return builder;
  }

  private static boolean hostHasActivePort() throws IOException {
    String anyActive = "grep -qs ': ACTIVE' /sys/class/infiniband/*/ports/*/state";
    return new ProcessBuilder("sh", "-c", anyActive).start().onExit().join().exitValue() == 0;
  }
}

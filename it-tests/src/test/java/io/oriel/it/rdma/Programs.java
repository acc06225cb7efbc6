package io.oriel.it.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.it.bindings.Compilers;
import io.oriel.it.support.Command;
import io.oriel.spi.JobSecret;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The ranks' side of the tests that need processes. The first argument names the program. */
public final class Programs {
  private static final String EXAMPLES =
      Command.ROOT.resolve("it-tests/target/examples").toString();
  private static final String ONE_SIDED = EXAMPLES + "/one_sided";

  private Programs() {}

  /** On the host, where compiling is far quicker. Returns the class path. */
  static String compileExamples() {
    List<String> arguments =
        new ArrayList<>(List.of("-cp", System.getProperty("java.class.path"), "-d", EXAMPLES));
    for (String name : List.of("Tour", "WordCount")) {
      arguments.add(Command.ROOT.resolve("examples/" + name + ".java").toString());
    }
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertThat(javac.run(System.out, System.err, arguments.toArray(String[]::new))).isZero();
    return EXAMPLES;
  }

  /** On the host too. */
  static void compileC() throws Exception {
    Path directory = Files.createDirectories(Path.of(EXAMPLES));
    Files.move(
        Path.of(Compilers.c(directory, "one_sided.c")), Path.of(ONE_SIDED), REPLACE_EXISTING);
  }

  static ProcessBuilder launchC(int ranks, String transports) {
    return launch(ranks, transports, ONE_SIDED);
  }

  static ProcessBuilder launchExample(int ranks, String transports, String... classAndArguments) {
    ProcessBuilder builder = launch(ranks, transports, "-cp", EXAMPLES);
    Collections.addAll(builder.command(), classAndArguments);
    return builder;
  }

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "open" -> open();
      case "frozen" -> Job.run(Programs::frozen);
      case "transport" -> printTransport(args[1]);
      case "outlive" -> Job.run(Programs::outlive);
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  /** Through the launcher, with JVMs that start quickly under emulation. */
  private static ProcessBuilder launch(int ranks, String transports, String... program) {
    ProcessBuilder builder =
        Command.of(Command.ORIEL, "run", "-n", String.valueOf(ranks), "--transport", transports);
    Collections.addAll(builder.command(), program);
    builder.environment().put("JAVA_OPTS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1");
    return builder;
  }

  static ProcessBuilder launchOwn(int ranks, String transports, String... arguments) {
    ProcessBuilder builder =
        launch(
            ranks,
            transports,
            "-cp",
            System.getProperty("java.class.path"),
            Programs.class.getName());
    Collections.addAll(builder.command(), arguments);
    return builder;
  }

  /** What one of two ranks needs to join through the environment, as an env command's prefix. */
  static List<String> asRank(int rank, String coordinator, Path secret, List<String> command) {
    Stream<String> env =
        Stream.of(
            "env",
            "ORIEL_RANK=" + rank,
            "ORIEL_SIZE=2",
            "ORIEL_COORDINATOR=" + coordinator,
            "ORIEL_SECRET_FILE=" + secret,
            "ORIEL_TRANSPORT=rdma",
            "ORIEL_JOIN_TIMEOUT=5m",
            "JAVA_OPTS=-XX:+UseSerialGC -XX:TieredStopAtLevel=1");
    return Stream.concat(env, command.stream()).toList();
  }

  static Path newSecret(Path directory) throws IOException {
    return Files.writeString(
        Files.createTempFile(directory, "job", ".secret"),
        HexFormat.of().formatHex(JobSecret.randomBytes(32)));
  }

  private static void open() {
    try (Ranks ranks = new Ranks(2)) {
      LinkCases.exchange(ranks, 0, 1);
      System.out.println("opened");
    } catch (UnavailableException e) {
      System.out.println(e.getMessage());
    }
  }

  /** Rank 1 alone may register only the given size. */
  private static void printTransport(String cap) {
    JobOptions options = JobOptions.defaults();
    Job.run(
        System.getenv("ORIEL_RANK").equals("1")
            ? options.withSetting("ORIEL_RDMA_MAX_REGISTERED", cap)
            : options,
        world -> {
          try (Window window = world.allocateWindow(4 << 20)) {
            window.fence();
            window.put((world.rank() + 1) % world.size(), 0, MemorySegment.ofArray(new long[] {7}));
            window.fence();
            System.out.println(window.transport() + " " + window.local().get(JAVA_LONG, 0));
          }
        });
  }

  private static void frozen(Communicator world) throws Exception {
    try (Window window = world.allocateWindow(24)) {
      long target = world.allReduce(Op.SUM, world.rank() == 1 ? ProcessHandle.current().pid() : 0);
      if (world.rank() == 0) {
        // Accepting the connection is the one thing for which the target must run.
        window.lock(1, LockMode.SHARED).close();
        signal("STOP", target);
        try {
          while (!isStopped(target)) {
            Thread.sleep(10);
          }
          useEveryOperation(window);
          System.out.println("stopped throughout: " + isStopped(target));
        } finally {
          signal("CONT", target);
        }
      }
      world.barrier();
      if (world.rank() == 1) {
        try (Epoch _ = window.lock(1, LockMode.SHARED)) {
          System.out.println("target holds " + Arrays.toString(window.local().toArray(JAVA_LONG)));
        }
      }
    }
  }

  private static void useEveryOperation(Window window) {
    long[] read = new long[1];
    try (Epoch _ = window.lock(1, LockMode.EXCLUSIVE)) {
      window.put(1, 0, MemorySegment.ofArray(new long[] {11}));
      window.flush(1);
      window.get(1, 0, MemorySegment.ofArray(read));
      window.flush(1);
      window.fetchAndOp(1, 8, Op.SUM, read[0] * 2);
      window.compareAndSwap(1, 16, 0L, window.fetchAndOp(1, 8, Op.MAX, 30L) + 11);
    }
    // The lock must really have been released.
    window.lock(1, LockMode.EXCLUSIVE).close();
  }

  private static void signal(String name, long pid) throws Exception {
    assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor())
        .isZero();
  }

  private static boolean isStopped(long pid) throws IOException {
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
      for (Path thread : threads.toList()) {
        if (!Files.readString(thread.resolve("status")).contains("T (stopped)")) {
          return false;
        }
      }
      return true;
    }
  }

  /** Rank 0 works on rank 1's memory until the test pulls the plug on that rank's host. */
  private static void outlive(Communicator world) {
    Window window = world.allocateWindow(8);
    if (world.rank() == 0) {
      window.lockAll();
      while (window.fetchAndOp(1, 0, Op.SUM, 1L) >= 0) {
        if (window.fetchAndOp(1, 0, Op.NO_OP, 0L) == 1) {
          System.out.println("working");
        }
      }
    }
    world.barrier();
  }
}

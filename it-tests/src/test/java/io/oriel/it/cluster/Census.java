package io.oriel.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.it.support.Command;
import io.oriel.spi.Observer;
import io.oriel.spi.RankInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A program whose ranks each add to every rank's counter, and then say where they are. */
public final class Census implements Observer {
  static final Duration LIMIT = Duration.ofMinutes(2);

  private RankInfo info;

  /** Takes words that ask for more: twice, sockets, cores, throw or kill. */
  public static void main(String[] args) {
    List<String> wishes = List.of(args);
    for (int run = wishes.contains("twice") ? 2 : 1; run > 0; run--) {
      Census census = new Census();
      Job.run(JobOptions.defaults().with(census), world -> census.take(world, wishes));
    }
  }

  /** The given launcher's words, and then this program under a plain java. */
  static String[] under(String launcher, String... wishes) {
    return Stream.of(
            launcher.isEmpty() ? new String[0] : launcher.split(" ", -1),
            new String[] {
              System.getProperty("java.home") + "/bin/java",
              "--enable-native-access=ALL-UNNAMED",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-XX:-UsePerfData",
              "-cp",
              System.getProperty("java.class.path"),
              Census.class.getName()
            },
            wishes)
        .flatMap(Stream::of)
        .toArray(String[]::new);
  }

  /** As {@link #under}, where the other tasks only sleep, and rank 2 soon gives up on them. */
  static String[] withOnlyRankTwo(Path directory, String launcher) throws IOException {
    String script = "[ ${PMI_RANK:-$PMIX_RANK} = 2 ] || exec sleep 600; exec \"$@\"";
    Path filter = Files.writeString(directory.resolve("only-rank-2"), script);
    return under(launcher + " env ORIEL_JOIN_TIMEOUT=3s sh " + filter);
  }

  /** The lines of a job that must succeed. */
  static List<String> lines(Command job) throws Exception {
    Command.Result result = job.await(LIMIT);
    assertThat(result.status()).as("%s%s", result.out(), result.err()).isZero();
    return result.out().lines().sorted().toList();
  }

  /** What a rank prints. */
  static String line(int rank, int size, int host, String address, int localRank) {
    return "rank %d counted %d on %s at %s, local rank %d"
        .formatted(rank, size, Hosts.name(host), address, localRank);
  }

  @Override
  public boolean joined(RankInfo rank) {
    info = rank;
    return false;
  }

  private void take(Communicator world, List<String> wishes) throws IOException {
    if (wishes.contains("throw") && world.rank() == 1) {
      throw new IllegalStateException("as asked");
    }
    if (wishes.contains("kill")) {
      loseRankTwo(world);
    }
    try (Window window = world.allocateWindow(Long.BYTES)) {
      for (int target = 0; target < world.size(); target++) {
        add(window, target, 1);
      }
      world.barrier();
      System.out.println(
          "rank %d counted %d on %s at %s, local rank %d"
              .formatted(
                  world.rank(),
                  add(window, world.rank(), 0),
                  Files.readString(Path.of("/proc/sys/kernel/hostname")).strip(),
                  info.address().getHostAddress(),
                  info.localRank()));
    }
    if (wishes.contains("cores")) {
      System.out.println("cores " + Runtime.getRuntime().availableProcessors());
    }
    if (wishes.contains("sockets")) {
      new ProcessBuilder("ss", "-Hltnp")
          .start()
          .inputReader(UTF_8)
          .lines()
          .filter(line -> line.contains("pid=" + ProcessHandle.current().pid() + ","))
          // MPICH's launcher lets its own listener leak into its children.
          .filter(line -> !line.contains("mpiexec"))
          .forEach(line -> System.out.println("socket " + line.split(" +", -1)[3]));
    }
  }

  private static void loseRankTwo(Communicator world) throws IOException {
    try {
      world.barrier();
      if (world.rank() == 2) {
        String kill = "kill -9 " + ProcessHandle.current().pid();
        new ProcessBuilder("sh", "-c", kill).start().onExit().join();
      }
      world.barrier();
    } catch (OrielException e) {
      System.out.println(world.rank() + " " + e.errorClass() + " " + e.getMessage());
    }
  }

  private static long add(Window window, int target, long amount) {
    try (var _ = window.lock(target, LockMode.SHARED)) {
      return window.fetchAndOp(target, 0, Op.SUM, amount);
    }
  }
}

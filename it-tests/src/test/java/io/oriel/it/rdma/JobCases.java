package io.oriel.it.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.Epoch;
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
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole jobs over RDMA. Needs verbs. */
class JobCases {
  @Test
  void tourChoosesRdma() throws Exception {
    Command.Result tour = succeeds(Programs.launchExample(3, "rdma,tcp", "Tour"));
    assertThat(tour.out()).isEqualTo("tour ok on rdma\n");
    assertThat(tour.err()).isEmpty();
  }

  @Test
  void aCProgramRunsOnVerbs() throws Exception {
    assertThat(succeeds(Programs.launchC(3, "rdma")).out()).isEqualTo("ok\n");
  }

  @Test
  void wordCountAgreesWithASequentialCount(@TempDir Path directory) throws Exception {
    String text = Files.readString(Command.ROOT.resolve("docs/rdma.md")) + " Größe größe ключ";
    Path file = Files.writeString(directory.resolve("text"), text);
    List<String> expected = new ArrayList<>();
    Pattern.compile("\\p{L}+")
        .matcher(text.toLowerCase(Locale.ROOT))
        .results()
        .map(MatchResult::group)
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
        .forEach((word, count) -> expected.add(count + " " + word));

    Command.Result counted =
        succeeds(Programs.launchExample(2, "rdma", "WordCount", file.toString(), "--all"));
    assertThat(counted.out().lines()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aTargetStoppedBySignalStillServes() throws Exception {
    assertThat(succeeds(Programs.launchOwn(2, "rdma", "frozen")).out().lines())
        .containsExactlyInAnyOrder("stopped throughout: true", "target holds [11, 30, 33]");
  }

  /** 1m is too little for the transport's own pool, and 4m for the window. */
  @ParameterizedTest
  @ValueSource(strings = {"1m", "4m"})
  void oneRankThatCannotRegisterMovesAllToTcp(String cap) throws Exception {
    Command.Result job = succeeds(Programs.launchOwn(2, "rdma,tcp", "transport", cap));
    assertThat(job.out().lines()).containsExactly("tcp 7", "tcp 7");
    assertThat(job.err().lines())
        .singleElement()
        .asString()
        .contains("rank 1", "cannot register", "ORIEL_RDMA_MAX_REGISTERED");
  }

  @Test
  void withRdmaAloneAWindowThatCannotBeRegisteredIsAnErrorOnEveryRank() {
    Set<Integer> refused = ConcurrentHashMap.newKeySet();
    Job.runInProcess(
        3,
        capRankOne("4m"),
        world -> {
          assertThatThrownBy(() -> world.allocateWindow(4 << 20))
              .isInstanceOf(OrielException.class)
              .hasMessageContainingAll("rank 1", "cannot register", "memlock");
          refused.add(world.rank());
        });
    assertThat(refused).hasSize(3);
  }

  @Test
  void withRdmaAloneARankThatCannotOpenItIsAnErrorOnEveryRank(@TempDir Path directory)
      throws Exception {
    Path secret = Programs.newSecret(directory);
    List<String> program = Guest.java(Programs.class.getName(), "transport", "1m");
    String coordinator = "127.0.0.1:" + freePort();
    try (Command first =
            Command.start(new ProcessBuilder(Programs.asRank(0, coordinator, secret, program)));
        Command second =
            Command.start(new ProcessBuilder(Programs.asRank(1, coordinator, secret, program)))) {
      for (Command rank : List.of(first, second)) {
        Command.Result result = rank.await(Guest.LIMIT);
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("OrielException", "rank 1", "cannot register");
      }
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static IntFunction<JobOptions> capRankOne(String cap) {
    JobOptions rdma = JobOptions.defaults().withTransport("rdma");
    return rank -> rank == 1 ? rdma.withSetting("ORIEL_RDMA_MAX_REGISTERED", cap) : rdma;
  }

  @Test
  void callsCostFewWorkRequests() {
    AtomicReference<RankInfo> origin = new AtomicReference<>();
    Observer observer =
        new Observer() {
          @Override
          public boolean joined(RankInfo rank) {
            origin.set(rank);
            return false;
          }
        };
    JobOptions rdma = JobOptions.defaults().withTransport("rdma");
    Job.runInProcess(
        2,
        rank -> rank == 0 ? rdma.with(observer) : rdma,
        world -> {
          try (Window window = world.allocateWindow(16)) {
            if (world.rank() == 0) {
              countRequests(
                  window, () -> Ranks.sum(origin.get().statistics(), "verbs.work.requests"));
              // A round trip needs a post of its own.
              assertCost(
                  "posts of lock, put, unlock",
                  2,
                  () -> Ranks.sum(origin.get().statistics(), "verbs.posts"),
                  () -> lockPutUnlock(window));
            }
            world.barrier();
            countFence(window, origin.get());
          }
        });
  }

  /**
   * A write and the signal, with no atomic between them. A little is allowed for returning credits.
   */
  private static void countFence(Window window, RankInfo origin) {
    MemorySegment value = MemorySegment.ofArray(new long[] {1});
    int rounds = 100;
    window.fence();
    long before = Ranks.sum(origin.statistics(), "verbs.work.requests");
    for (int i = 0; i < rounds; i++) {
      window.put(1 - window.rank(), 0, value);
      window.fence();
    }
    if (window.rank() == 0) {
      assertThat(Ranks.sum(origin.statistics(), "verbs.work.requests") - before)
          .as("put, fence")
          .isBetween(2L * rounds, 2L * rounds + 20);
    }
  }

  private static void countRequests(Window window, LongSupplier requests) {
    MemorySegment value = MemorySegment.ofArray(new long[] {1});
    assertCost("lock, put, unlock", 4, requests, () -> lockPutUnlock(window));
    try (Epoch _ = window.lock(1, LockMode.SHARED)) {
      assertCost(
          "put, flush",
          2,
          requests,
          () -> {
            window.put(1, 0, value);
            window.flush(1);
          });
      assertCost("fetchAndOp", 1, requests, () -> window.fetchAndOp(1, 8, Op.SUM, 1L));
    }
  }

  private static void lockPutUnlock(Window window) {
    try (Epoch _ = window.lock(1, LockMode.EXCLUSIVE)) {
      window.put(1, 0, MemorySegment.ofArray(new long[] {1}));
    }
  }

  private static void assertCost(String calls, long most, LongSupplier requests, Runnable work) {
    int rounds = 100;
    work.run();
    long before = requests.getAsLong();
    for (int i = 0; i < rounds; i++) {
      work.run();
    }
    assertThat(requests.getAsLong() - before).as(calls).isBetween((long) rounds, most * rounds);
  }

  @Test
  void anIdleJobUsesNextToNoProcessorTime() {
    Job.runInProcess(
        2,
        _ -> JobOptions.defaults().withTransport("rdma"),
        world -> {
          world.barrier();
          Thread.sleep(500);
          long before = javaThreadNanos();
          Thread.sleep(2000);
          assertThat(Duration.ofNanos(javaThreadNanos() - before))
              .isLessThan(Duration.ofMillis(500));
          Thread.sleep(200);
        });
  }

  private static long javaThreadNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Arrays.stream(threads.getAllThreadIds()).map(threads::getThreadCpuTime).sum();
  }

  private static Command.Result succeeds(ProcessBuilder builder) throws Exception {
    Command.Result result = Command.run(builder, Guest.LIMIT);
    assertThat(result.status()).as("%s%s", result.out(), result.err()).isZero();
    return result;
  }
}

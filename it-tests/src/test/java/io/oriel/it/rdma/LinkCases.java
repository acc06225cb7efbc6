package io.oriel.it.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.spi.JobSecret;
import io.oriel.spi.Link;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.Transport;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Streams, connections and waiting, through the transport seam. Needs verbs. */
class LinkCases {
  @Test
  void streamsCrossInOrderWhenBothEndsDialAtOnce() throws Exception {
    int bytes = 400_000;
    for (int seed = 0; seed < 6; seed++) {
      try (Ranks ranks = new Ranks(2)) {
        Random random = new Random(seed);
        List<MemorySegment> data = List.of(ranks.random(bytes, seed), ranks.random(bytes, ~seed));
        List<MemorySegment> copies =
            List.of(ranks.arena.allocate(bytes), ranks.arena.allocate(bytes));
        int[] sent = new int[2];
        int[] read = new int[2];
        int first = seed % 2;
        ranks.get(first).link(1 - first).write(data.get(first), 0, 1, data.get(first), 0, 0);
        for (int lead = 0; lead < seed / 2; lead++) {
          Thread.sleep(20);
          ranks.get(first).poll(_ -> {});
        }
        ranks.until(
            () -> {
              for (int rank = 0; rank < 2; rank++) {
                Link link = ranks.get(rank).link(1 - rank);
                int head = Math.min(random.nextInt(40), bytes - sent[rank]);
                int body =
                    Math.min(
                        random.nextInt(random.nextInt(8) == 0 ? 30_000 : 300),
                        bytes - sent[rank] - head);
                sent[rank] +=
                    link.write(
                        data.get(rank), sent[rank], head, data.get(rank), sent[rank] + head, body);
                read[rank] +=
                    link.read(
                        copies.get(rank),
                        read[rank],
                        Math.min(random.nextInt(3000), bytes - read[rank]));
              }
              return read[0] == bytes && read[1] == bytes;
            });
        assertThat(copies.get(0).mismatch(data.get(1))).as("seed %d", seed).isEqualTo(-1);
        assertThat(copies.get(1).mismatch(data.get(0))).as("seed %d", seed).isEqualTo(-1);
        assertThat(ranks.failures).isEmpty();
        assertThat(ranks.statistic(0, "verbs.connections")).isEqualTo(1);
      }
    }
  }

  @Test
  void aReaderThatWaitsStopsTheWriterAndStaysNamed() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      MemorySegment one = ranks.arena.allocate(1);
      exchange(ranks, 0, 1);
      Link link = ranks.get(0).link(1);
      int taken = 0;
      while (taken < 100 && link.write(one, 0, 1, one, 0, 0) == 1) {
        taken++;
      }
      assertThat(taken).isEqualTo(29);

      List<Integer> named = new ArrayList<>();
      ranks.until(() -> !ranks.get(1).poll(named::add) && named.size() > 2);
      assertThat(named).containsOnly(0);
      assertThat(ranks.get(1).arm()).isFalse();
      ranks.transfer(taken, _ -> ranks.get(1).link(0).read(one, 0, 1));
      exchange(ranks, 0, 1);
      assertThat(ranks.failures).isEmpty();
    }
  }

  @Test
  void repliesCarryTheCredits() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      long before = ranks.statistic(1, "verbs.work.requests");
      for (int i = 0; i < 200; i++) {
        exchange(ranks, 0, 1);
        exchange(ranks, 1, 0);
      }
      assertThat(ranks.statistic(1, "verbs.work.requests") - before).isEqualTo(200);
    }
  }

  @Test
  void aSleeperWakesForBytesAndForWakeupAndOtherwiseSleeps() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      exchange(ranks, 0, 1);
      MemorySegment one = ranks.arena.allocate(1);
      Thread sleeper = asleep(ranks.get(1));
      ranks.get(1).wakeup();
      assertThat(sleeper.join(Duration.ofSeconds(20))).isTrue();

      sleeper = asleep(ranks.get(1));
      ranks.get(0).link(1).write(one, 0, 1, one, 0, 0);
      assertThat(sleeper.join(Duration.ofSeconds(20))).isTrue();
    }
  }

  /** A few early returns are allowed; a transport that cannot stay asleep is not. */
  private static Thread asleep(Transport transport) throws InterruptedException {
    for (int attempt = 0; attempt < 10; attempt++) {
      transport.poll(_ -> {});
      if (transport.arm()) {
        Thread sleeper = Thread.ofPlatform().daemon().start(transport::await);
        if (!sleeper.join(Duration.ofMillis(500))) {
          return sleeper;
        }
      }
    }
    throw new AssertionError("an idle transport never slept");
  }

  @Test
  void aPeerThatLeavesOrWasNeverThereIsReported() throws Exception {
    try (Ranks ranks = new Ranks(3)) {
      exchange(ranks, 0, 1);
      ranks.close(1);
      ranks.until(() -> ranks.failures.size() == 1);
      MemorySegment one = ranks.arena.allocate(1);
      assertThat(ranks.get(0).link(1).write(one, 0, 1, one, 0, 0)).isZero();
      assertThat(ranks.get(2).link(1).write(one, 0, 1, one, 0, 0)).isZero();
      ranks.until(() -> ranks.failures.size() == 2);
      assertThat(ranks.failures.get(0)).startsWith("0 lost 1: its RDMA connection");
      assertThat(ranks.failures.get(1)).startsWith("2 lost 1: rank 2 has no RDMA connection");
      exchange(ranks, 2, 0);
    }
  }

  @Test
  void strangersAreRejectedAndTheJobGoesOn() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      Ranks.Exposed target = ranks.expose(1, 8);
      byte[] victim = ranks.get(1).address();
      JobSecret other = new JobSecret(JobSecret.randomBytes(32));
      // Another job's secret; a rank outside the job; the right secret with another run's nonce.
      List<Transport> strangers =
          List.of(
              ranks.add(0, 2, other, Map.of()),
              ranks.add(7, 8, other, Map.of()),
              ranks.add(0, 2, Ranks.SECRET, Map.of()));
      for (Transport stranger : strangers) {
        stranger.start(Collections.nCopies(8, victim));
        RemoteQueue queue = stranger.remoteMemory().orElseThrow().queue(1);
        ranks.until(
            () -> queue.fetchAdd(target.region(), 0, 1, null, 0) || !ranks.failures.isEmpty());
        assertThat(ranks.failures).singleElement().asString().contains("lost 1", "REJECTED");
        ranks.failures.clear();
      }
      assertThat(ranks.statistic(1, "verbs.connections")).isZero();
      assertThat(target.memory().get(JAVA_LONG, 0)).isZero();
      exchange(ranks, 0, 1);
      assertThat(ranks.failures).isEmpty();
    }
  }

  @Test
  void closingLeavesNoDescriptorOpen() throws Exception {
    long[] open = new long[2];
    for (int round = 0; round < 2; round++) {
      try (Ranks ranks = new Ranks(2)) {
        exchange(ranks, 0, 1);
      }
      assertThatThrownBy(() -> new Ranks(1, Map.of("ORIEL_RDMA_MAX_REGISTERED", "1m")))
          .isInstanceOf(UnavailableException.class);
      try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
        open[round] = descriptors.count();
      }
    }
    assertThat(open[1]).isEqualTo(open[0]);
  }

  static void exchange(Ranks ranks, int from, int to) {
    MemorySegment one = ranks.arena.allocate(1);
    ranks.transfer(1, _ -> ranks.get(from).link(to).write(one, 0, 1, one, 0, 0));
    ranks.transfer(1, _ -> ranks.get(to).link(from).read(one, 0, 1));
  }
}

package io.oriel.it.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.oriel.it.rdma.Ranks.Exposed;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteMemory.Registration;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Remote memory, through the transport seam. Needs verbs. */
class QueueCases {
  private static final String REQUESTS = "verbs.work.requests";

  private final long[] old = new long[1];
  private final MemorySegment result = MemorySegment.ofArray(old);

  @Test
  void atomicsActOnPeersAndOnSelf() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      Exposed word = ranks.expose(1, 8);
      for (int origin = 0; origin < 2; origin++) {
        word.memory().set(JAVA_LONG, 0, 40);
        RemoteQueue queue = ranks.connect(origin, 1, word);
        MemorySegment unaligned = MemorySegment.ofArray(new byte[25]);
        assertThat(queue.fetchAdd(word.region(), 0, 2, unaligned, 1)).isTrue();
        assertThat(queue.compareSwap(word.region(), 0, 41, 0, unaligned, 9)).isTrue();
        assertThat(queue.compareSwap(word.region(), 0, 42, -7, unaligned, 17)).isTrue();
        ranks.complete(queue);
        assertThat(IntStream.of(1, 9, 17).mapToLong(at -> unaligned.get(JAVA_LONG_UNALIGNED, at)))
            .containsExactly(40L, 42L, 42L);
        assertThat(word.memory().get(JAVA_LONG, 0)).isEqualTo(-7);
      }
      assertThat(ranks.failures).isEmpty();
    }
  }

  @Test
  void aWriteAndItsFlushAreTwoRequestsInOnePost() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      Exposed target = ranks.expose(1, 16);
      RemoteQueue queue = ranks.connect(0, 1, target);
      long requests = ranks.statistic(0, REQUESTS);
      long posts = ranks.statistic(0, "verbs.posts");
      for (long i = 1; i <= 600; i++) {
        queue.write(target.region(), 0, MemorySegment.ofArray(new long[] {i}), 0, 8);
        queue.fetchAdd(target.region(), 8, 1, null, 0);
        ranks.complete(queue);
        assertThat(target.memory().toArray(JAVA_LONG)).containsExactly(i, i);
      }
      assertThat(ranks.statistic(0, REQUESTS) - requests).isEqualTo(1200);
      assertThat(ranks.statistic(0, "verbs.posts") - posts).isEqualTo(600);
      assertThat(ranks.statistic(1, REQUESTS))
          .as("the target only ran its start-up probe")
          .isEqualTo(1);
    }
  }

  @Test
  void adjacentWritesShareARequest() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      Exposed target = ranks.expose(1, 1008);
      RemoteQueue queue = ranks.connect(0, 1, target);
      MemorySegment data = ranks.random(1000, 1);
      long before = ranks.statistic(0, REQUESTS);
      for (int at = 0; at < 1000; at += 5) {
        queue.write(target.region(), at, data, at, 5);
      }
      queue.fetchAdd(target.region(), 1000, 0, null, 0);
      ranks.complete(queue);
      assertThat(target.memory().asSlice(0, 1000).mismatch(data)).isEqualTo(-1);
      assertThat(ranks.statistic(0, REQUESTS) - before).isEqualTo(2);
    }
  }

  @Test
  void transfersLargerThanThePoolArriveWhole() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      roundTrip(ranks, ranks.expose(1, 5_000_003));
      assertThat(ranks.statistic(0, "transport.stalls")).isPositive();
    }
  }

  @Test
  void loweredLimitsSplitRequestsAndRegions() throws Exception {
    try (Ranks ranks =
        new Ranks(2, Map.of("ORIEL_RDMA_MAX_MESSAGE", "1000", "ORIEL_RDMA_MAX_REGION", "4k"))) {
      MemorySegment unaligned = ranks.arena.allocate(100_003, 8).asSlice(3);
      Exposed target = ranks.expose(1, unaligned, true);
      roundTrip(ranks, target);
      // A full region takes 5 requests each way.
      assertThat(ranks.statistic(0, REQUESTS)).isGreaterThanOrEqualTo(2 * 5 * (100_000 / 4096));

      RemoteQueue queue = ranks.memory(0).queue(1);
      for (long offset : new long[] {4085, 4093}) {
        long expected = unaligned.get(JAVA_LONG, offset);
        queue.fetchAdd(target.region(), offset, 1, result, 0);
        ranks.complete(queue);
        assertThat(old[0]).as("beside a cut between regions").isEqualTo(expected);
      }
      assertThatThrownBy(() -> ranks.expose(1, 8 << 20))
          .hasMessageContainingAll("8388608 bytes", "ORIEL_RDMA_MAX_REGION");
    }
  }

  private static void roundTrip(Ranks ranks, Exposed target) {
    int bytes = (int) target.memory().byteSize();
    RemoteQueue queue = ranks.connect(0, 1, target);
    MemorySegment data = ranks.random(bytes, 2);
    MemorySegment back = MemorySegment.ofArray(new byte[bytes]);
    ranks.transfer(bytes, at -> queue.write(target.region(), at, data, at, bytes - at));
    ranks.transfer(bytes, at -> queue.read(target.region(), at, back, at, bytes - at));
    ranks.complete(queue);
    assertThat(target.memory().mismatch(data)).isEqualTo(-1);
    assertThat(back.mismatch(data)).isEqualTo(-1);
    assertThat(ranks.failures).isEmpty();
  }

  @Test
  void theSendQueueIsNeverOverfilled() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      Exposed target = ranks.expose(1, 8);
      RemoteQueue queue = ranks.connect(0, 1, target);
      int taken = 0;
      while (taken < 5000 && queue.write(target.region(), 0, result, 0, 8) == 8) {
        taken++;
      }
      assertThat(taken).isEqualTo(256);
      assertThat(ranks.statistic(0, "verbs.send.queue.depth")).isEqualTo(256);
      ranks.transfer(2000 * 8, _ -> queue.write(target.region(), 0, result, 0, 8));
      assertThat(ranks.failures).isEmpty();
    }
  }

  @Test
  void stagingHeldForOtherPeersComesFreeByPolling() throws Exception {
    int size = 20;
    int bytes = 128 << 10;
    try (Ranks ranks = new Ranks(size)) {
      List<Exposed> targets = new ArrayList<>();
      for (int rank = 0; rank < size; rank++) {
        targets.add(ranks.expose(rank, bytes + 8));
        ranks.connect(0, rank, targets.get(rank));
      }
      MemorySegment data = ranks.random(bytes, 3);
      for (int rank = 0; rank < size; rank++) {
        RemoteQueue queue = ranks.memory(0).queue(rank);
        Region region = targets.get(rank).region();
        ranks.transfer(bytes, at -> queue.write(region, at, data, at, bytes - at));
      }
      assertThat(ranks.statistic(0, "transport.stalls")).isPositive();
      for (int rank = 0; rank < size; rank++) {
        ranks.connect(0, rank, targets.get(rank));
        assertThat(targets.get(rank).memory().asSlice(0, bytes).mismatch(data)).isEqualTo(-1);
      }
      assertThat(ranks.statistic(0, "verbs.connections")).isEqualTo(size - 1);
      assertThat(ranks.statistic(0, "verbs.registered.bytes"))
          .isEqualTo((2 << 20) + (size - 1) * (256 << 10) + bytes + 8);
    }
  }

  @Test
  void readOnlyMemoryRefusesWritesAndTheOriginIsTold() throws Exception {
    try (Ranks ranks = new Ranks(2)) {
      Exposed target = ranks.expose(1, ranks.arena.allocate(8, 8), false);
      RemoteQueue queue = ranks.connect(0, 1, target);
      queue.write(target.region(), 0, MemorySegment.ofArray(new long[] {1}), 0, 8);
      queue.submit();
      ranks.until(
          () ->
              ranks.failures.stream()
                  .anyMatch(line -> line.startsWith("0 lost 1: its RDMA connection")));
      assertThat(target.memory().get(JAVA_LONG, 0)).isZero();
      assertThat(queue.fetchAdd(target.region(), 0, 1, null, 0)).isFalse();
    }
  }

  @Test
  void registrationsAreCappedAndGivenBack() throws Exception {
    try (Ranks ranks = new Ranks(1, Map.of("ORIEL_RDMA_MAX_REGISTERED", "3m"))) {
      MemorySegment memory = ranks.arena.allocate(1 << 20);
      Registration first = ranks.memory(0).register(memory, true);
      assertThatThrownBy(() -> ranks.expose(0, 1))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContainingAll(
              "register 1 bytes", "ORIEL_RDMA_MAX_REGISTERED is 3145728", "memlock limit");
      assertThat(first.deregister()).isTrue();
      assertThat(ranks.memory(0).register(memory, true).deregister()).isTrue();
    }
  }

  @Test
  void theDataPathAllocatesNothing() throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Ranks ranks = new Ranks(2)) {
      Exposed target = ranks.expose(1, 16);
      RemoteQueue queue = ranks.connect(0, 1, target);
      MemorySegment bytes = ranks.arena.allocate(8);
      IntConsumer reader = peer -> ranks.get(1).link(peer).read(bytes, 0, 8);
      long least = Long.MAX_VALUE;
      for (int round = 0; round < 20 && least > 0; round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 300; i++) {
          queue.write(target.region(), 0, result, 0, 8);
          queue.read(target.region(), 0, result, 0, 8);
          queue.fetchAdd(target.region(), 8, 1, result, 0);
          ranks.get(0).link(1).write(bytes, 0, 4, bytes, 4, 4);
          queue.submit();
          while (!queue.isComplete(queue.mark())) {
            ranks.get(0).poll(reader);
          }
          ranks.get(1).poll(reader);
        }
        least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      }
      assertThat(least).isZero();
    }
  }
}

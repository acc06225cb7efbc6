package io.oriel.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Link;
import io.oriel.spi.Settings;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ShmTransportTest {
  private final List<ShmTransport> ranks = new ArrayList<>();
  private final MemorySegment buffer = Arena.ofAuto().allocate(1 << 20);

  @AfterEach
  void closeAll() {
    ranks.forEach(Transport::close);
  }

  /** Both ends sleep whenever they cannot go on, so one lost wake-up hangs the test. */
  @Test
  void streamSurvivesAnySplitBetweenEndsThatSleep() throws Exception {
    openJob(2);
    byte[] data = new byte[48 << 20];
    new Random(1).nextBytes(data);
    MemorySegment source = Arena.ofAuto().allocateFrom(JAVA_BYTE, data);
    MemorySegment sink = Arena.ofAuto().allocate(data.length);
    var writer =
        inThread(
            () -> {
              Random random = new Random(2);
              for (int sent = 0; sent < data.length; ) {
                int bits = sent < 4 << 20 ? 8 : 19;
                int head = Math.min(data.length - sent, random.nextInt(1 << random.nextInt(bits)));
                int body =
                    Math.min(data.length - sent - head, random.nextInt(1 << random.nextInt(bits)));
                int taken = link(0, 1).write(source, sent, head, source, sent + head, body);
                sent += taken;
                if (taken < head + body) {
                  sleep(0);
                }
              }
            });
    Random random = new Random(3);
    for (int received = 0; received < data.length; sleepUnless(received == data.length)) {
      int wanted = Math.min(data.length - received, random.nextInt(1 << random.nextInt(18)));
      received += link(1, 0).read(sink, received, wanted);
    }
    writer.get();
    assertThat(sink.mismatch(source)).isEqualTo(-1);
  }

  @Test
  void pingPongBetweenSleepersLosesNoWakeup() throws Exception {
    openJob(2);
    var echo = inThread(() -> volley(1));
    volley(0);
    echo.get();
  }

  @Test
  void awaitEndsForWakeupsBytesAndRoomAndNotOtherwise() throws Exception {
    openJob(2);
    Transport rank = ranks.get(0);
    rank.wakeup();
    sleep(0);

    var sleep = sleepSoundly();
    rank.wakeup();
    sleep.get();

    sleep = sleepSoundly();
    send(1, 0);
    sleep.get();
    assertThat(rank.arm()).isFalse();
    assertThat(link(0, 1).read(buffer, 0, 8)).isOne();

    sleep = sleepSoundly();
    assertThat(link(0, 1).write(buffer, 0, 0, buffer, 0, 1 << 20)).isEqualTo(Ring.BULK_BYTES);
    assertThat(rank.statistics().getFirst().value().getAsLong()).isOne();
    link(1, 0).read(buffer, 0, 1 << 20);
    sleep.get();
    assertThat(rank.arm()).as("room has come").isFalse();
    assertThat(rank.arm()).isTrue();
  }

  @Test
  void quietPeersCostAPollNothingAndAreStillHeard() throws Exception {
    int size = 70;
    openJob(size);
    ShmTransport hub = ranks.get(0);
    for (int round = 0; round < 2; round++) {
      IntStream.range(1, size).forEach(peer -> send(peer, 0));
      for (int poll = 0; poll < 3 * ShmTransport.POLLS_PER_SWEEP; poll++) {
        Set<Integer> named = new HashSet<>();
        hub.poll(named::add);
        assertThat(named).hasSize(size - 1);
      }
      hub.poll(peer -> assertThat(hub.link(peer).read(buffer, 0, 8)).isOne());
      for (int poll = 0; poll < 3 * ShmTransport.POLLS_PER_SWEEP; poll++) {
        hub.poll(peer -> assertThat(peer).as("nobody has written").isNull());
      }
      assertThat(hub.watchedRings()).isLessThanOrEqualTo(ShmTransport.ALWAYS_WATCHED);
    }
  }

  @Test
  void onlyRanksOfOneHostReachEachOther() throws Exception {
    openJob(List.of("a", "b", "a", "b"));
    for (int rank = 0; rank < 4; rank++) {
      for (int peer = 0; peer < 4; peer++) {
        assertThat(ranks.get(rank).reaches(peer)).isEqualTo(rank % 2 == peer % 2);
      }
    }
    send(3, 1);
    List<Integer> named = new ArrayList<>();
    ranks.get(1).poll(named::add);
    assertThat(named).containsExactly(3);
  }

  @Test
  void declinesIfANeighbourCannotBeMapped() throws Exception {
    List<byte[]> addresses = open(List.of("a", "a"));
    ranks.get(1).close();
    assertThatThrownBy(() -> ranks.get(0).start(addresses))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("cannot map rank 1's memory");
  }

  @Test
  void ringsAreOwnerOnlyAndGoWithTheTransport() throws Exception {
    openJob(3);
    Path file = Path.of(SharedFile.Reference.decode(ranks.get(0).address()).path());
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(Files.readString(Path.of("/proc/self/maps"))).contains("memfd:oriel");
    closeAll();
    ranks.get(0).wakeup();
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("memfd:oriel");
    assertThat(WindowMemoryTest.openFiles()).noneMatch(name -> name.contains("memfd:oriel"));
  }

  @Test
  void dataPathAllocatesNothing() throws Exception {
    openJob(2);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    IntConsumer drain = peer -> link(0, peer).read(buffer, 0, 64);
    int rounds = 50_000;
    long allocated = 0;
    for (int pass = 0; pass < 2; pass++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < rounds; i++) {
        ranks.get(0).arm();
        send(1, 0);
        ranks.get(0).poll(drain);
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(allocated).isLessThan(rounds);
  }

  private void volley(int rank) {
    MemorySegment ball = Arena.ofAuto().allocate(JAVA_INT);
    Link link = link(rank, 1 - rank);
    for (int turn = 0; turn < 40_000; turn++) {
      if (turn % 2 == rank) {
        ball.set(JAVA_INT, 0, turn);
        assertThat(link.write(ball, 0, 4, ball, 0, 0)).isEqualTo(4);
      } else {
        while (link.read(ball, 0, 4) == 0) {
          sleep(rank);
        }
        assertThat(ball.get(JAVA_INT, 0)).isEqualTo(turn);
      }
    }
  }

  private List<byte[]> open(List<String> hosts) throws UnavailableException {
    JobSecret secret = new JobSecret(new byte[32]);
    for (String host : hosts) {
      var context =
          new TransportContext(
              ranks.size(),
              hosts.size(),
              InetAddress.getLoopbackAddress(),
              secret,
              new Settings(Map.of()),
              (_, _) -> {});
      ranks.add(ShmTransport.open(context, host));
    }
    return ranks.stream().map(Transport::address).toList();
  }

  private void openJob(List<String> hosts) throws UnavailableException {
    List<byte[]> addresses = open(hosts);
    for (Transport rank : ranks) {
      rank.start(addresses);
    }
  }

  private void openJob(int size) throws UnavailableException {
    openJob(Collections.nCopies(size, Host.identity()));
  }

  private Link link(int rank, int peer) {
    return ranks.get(rank).link(peer);
  }

  private void send(int rank, int peer) {
    link(rank, peer).write(buffer, 0, 1, MemorySegment.NULL, 0, 0);
  }

  private void sleep(int rank) {
    if (ranks.get(rank).arm()) {
      ranks.get(rank).await();
    }
  }

  private void sleepUnless(boolean finished) {
    if (!finished) {
      sleep(1);
    }
  }

  private CompletableFuture<Void> sleepSoundly() {
    assertThat(ranks.get(0).arm()).isTrue();
    var sleep = inThread(ranks.get(0)::await);
    assertThatThrownBy(() -> sleep.get(100, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    return sleep;
  }

  private static CompletableFuture<Void> inThread(Runnable work) {
    return CompletableFuture.runAsync(work, task -> Thread.ofPlatform().daemon().start(task));
  }
}

package io.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.epoll.Epoll;
import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Link;
import io.oriel.spi.Settings;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What links do with or without TLS, on both kinds of socket. */
@ParameterizedClass
@ValueSource(strings = {"epoll", "nio"})
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class LinkContract {
  static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  static final JobSecret SECRET = new JobSecret(JobSecret.randomBytes(32));

  @Parameter String kind;
  boolean tls;
  final List<Transport> ranks = new ArrayList<>();
  final List<Socket> strangers = new ArrayList<>();
  final List<String> failures = new CopyOnWriteArrayList<>();
  final MemorySegment buffer = Arena.ofAuto().allocate(1 << 20);

  @BeforeEach
  void needEpollOnlyOnLinux() {
    assumeTrue(kind.equals("nio") || System.getProperty("os.name").equals("Linux"), "needs Linux");
    if (kind.equals("epoll")) {
      Epoll.ensureAvailability();
    }
  }

  @AfterEach
  void closeAll() throws IOException {
    ranks.forEach(Transport::close);
    ranks.clear();
    for (Socket stranger : strangers) {
      stranger.close();
    }
  }

  @Test
  void streamSurvivesAnySplitIntoHeadsBodiesAndReads() throws Exception {
    openJob(2);
    Random random = new Random(1);
    byte[] data = new byte[24 << 20];
    random.nextBytes(data);
    MemorySegment source = Arena.ofAuto().allocateFrom(JAVA_BYTE, data);
    MemorySegment sink = Arena.ofAuto().allocate(data.length);
    int sent = 0;
    int received = 0;
    while (received < data.length) {
      int head = Math.min(data.length - sent, random.nextInt(1 << random.nextInt(19)));
      int body = Math.min(data.length - sent - head, random.nextInt(1 << random.nextInt(21)));
      sent += link(0, 1).write(source, sent, head, source, sent + head, body);
      int wanted = Math.min(data.length - received, random.nextInt(1 << random.nextInt(19)));
      received += link(1, 0).read(sink, received, wanted);
      pollAll();
    }
    assertThat(sink.mismatch(source)).isEqualTo(-1);
    assertThat(statistic(0, "transport.stalls")).isPositive();
  }

  @Test
  void simultaneousDialsLeaveOneConnectionPerPair() throws Exception {
    int size = 5;
    for (int seed = 0; seed < (tls ? 2 : 30); seed++) {
      openJob(size);
      assertThat(statistic(0, "tcp.connections")).isZero();
      Random random = new Random(seed);
      Set<Integer> sent = new HashSet<>();
      List<Integer> received = new ArrayList<>();
      while (received.size() < size * (size - 1)) {
        int rank = random.nextInt(size);
        int peer = (rank + 1 + random.nextInt(size - 1)) % size;
        int pair = rank * size + peer;
        if (!sent.contains(pair) && write(rank, peer, pair) == 1) {
          sent.add(pair);
        }
        int poller = random.nextInt(size);
        ranks
            .get(poller)
            .poll(
                from -> {
                  if (link(poller, from).read(buffer, 0, 1) == 1) {
                    assertThat(buffer.get(JAVA_BYTE, 0)).isEqualTo((byte) (from * size + poller));
                    received.add(from * size + poller);
                  }
                });
      }
      assertThat(received).doesNotHaveDuplicates();
      for (int rank = 0; rank < size; rank++) {
        assertThat(statistic(rank, "tcp.connections")).isEqualTo(size - 1);
      }
      assertThat(failures).as("seed %d", seed).isEmpty();
      closeAll();
    }
  }

  @Test
  void awaitEndsForWakeupsAndBytesAndNotOtherwise() throws Exception {
    openJob(2);
    exchange(0, 1);
    ranks.get(1).wakeup();
    startAwait(1).get();

    var sleep = sleepSoundly(1);
    ranks.get(1).wakeup();
    sleep.get();

    sleep = sleepSoundly(1);
    assertThat(write(0, 1, 7)).isOne();
    sleep.get();
    assertThat(ranks.get(1).arm()).isFalse();
  }

  @Test
  void awaitEndsForConnectionEventsAtBothEnds() throws Exception {
    openJob(2);
    var dialler = sleepSoundly(0);
    var listener = sleepSoundly(1);
    assertThat(write(0, 1, 7)).isZero();
    dialler.get();
    listener.get();
  }

  @Test
  void awaitEndsForRoomInALinkThatWasFull() throws Exception {
    openJob(2);
    exchange(0, 1);
    var asleepBeforeTheStall = sleepSoundly(0);
    fill();
    asleepBeforeTheStall.get();

    CompletableFuture<Void> sleep;
    do {
      fill();
      sleep = startAwait(0);
    } while (endsSoon(sleep));
    while (!sleep.isDone()) {
      link(1, 0).read(buffer, 0, (int) buffer.byteSize());
    }
    sleep = sleepSoundly(0);
    ranks.get(0).wakeup();
    sleep.get();
  }

  @Test
  void brokenAndUnmakeableConnectionsAreReportedOnce() throws Exception {
    openJob(3);
    exchange(0, 2);
    ranks.removeLast().close();
    while (failures.isEmpty()) {
      ranks.get(0).poll(peer -> link(0, peer).read(buffer, 0, 1));
    }
    while (failures.size() < 2) {
      assertThat(write(1, 2, 7)).isZero();
      pollAll();
    }
    assertThat(write(0, 2, 7) + write(1, 2, 7)).isZero();
    assertThat(failures).hasSize(2);
    assertThat(failures.get(0)).startsWith("2: its TCP connection to rank 0");
    assertThat(failures.get(1)).startsWith("2: rank 1 cannot connect to it by TCP at 127.0.0.1");
  }

  @Test
  void closingReleasesEveryDescriptor() throws Exception {
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long before = 0;
    for (int round = 0; round <= (tls ? 12 : 50); round++) {
      openJob(3);
      exchange(0, 1);
      ranks.forEach(Transport::arm);
      write(2, 0, 7);
      pollAll();
      closeAll();
      if (round == 0) {
        before = system.getOpenFileDescriptorCount();
      }
    }
    assertThat(system.getOpenFileDescriptorCount()).isLessThan(before + 10);
  }

  Transport open(int rank, int size, JobSecret secret) throws UnavailableException {
    FailureListener listener = (failed, reason) -> failures.add(failed + ": " + reason);
    Settings settings = new Settings(Map.of("ORIEL_TLS", tls ? "on" : "off"));
    var context = new TransportContext(rank, size, LOOPBACK, secret, settings, listener);
    Sockets nio = new NioSockets(Patience.of(settings));
    if (kind.equals("nio")) {
      ranks.add(tls ? TlsTransport.open(context, nio) : TcpTransport.open(context, nio));
    } else {
      ranks.add(new TcpProvider().open(context));
    }
    return ranks.getLast();
  }

  void openJob(int size) throws UnavailableException {
    for (int rank = 0; rank < size; rank++) {
      open(rank, size, SECRET);
    }
    start();
  }

  void start() throws UnavailableException {
    for (Transport rank : ranks) {
      rank.start(ranks.stream().map(Transport::address).toList());
    }
  }

  Link link(int rank, int peer) {
    return ranks.get(rank).link(peer);
  }

  int write(int rank, int peer, int value) {
    buffer.set(JAVA_BYTE, 0, (byte) value);
    return link(rank, peer).write(buffer, 0, 1, MemorySegment.NULL, 0, 0);
  }

  void fill() {
    while (link(0, 1).write(buffer, 0, 0, buffer, 0, (int) buffer.byteSize()) > 0) {
      Thread.onSpinWait();
    }
  }

  void pollAll() {
    ranks.forEach(rank -> rank.poll(_ -> {}));
  }

  void exchange(int from, int to) {
    while (write(from, to, 42) == 0) {
      pollAll();
    }
    while (link(to, from).read(buffer, 1, 1) == 0) {
      pollAll();
    }
    assertThat(buffer.get(JAVA_BYTE, 1)).isEqualTo((byte) 42);
  }

  CompletableFuture<Void> startAwait(int rank) {
    Transport transport = ranks.get(rank);
    while (!transport.arm()) {
      transport.poll(peer -> link(rank, peer).read(buffer, 0, 1));
    }
    return CompletableFuture.runAsync(transport::await, task -> new Thread(task).start());
  }

  /** An await may end early, but not for ever. */
  CompletableFuture<Void> sleepSoundly(int rank) throws Exception {
    for (int attempt = 0; attempt < 5; attempt++) {
      var sleep = startAwait(rank);
      if (!endsSoon(sleep)) {
        return sleep;
      }
    }
    throw new AssertionError("await does not block");
  }

  static boolean endsSoon(CompletableFuture<Void> sleep) throws Exception {
    try {
      sleep.get(100, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    }
  }

  long statistic(int rank, String name) {
    return ranks.get(rank).statistics().stream()
        .filter(statistic -> statistic.name().equals(name))
        .findFirst()
        .orElseThrow()
        .value()
        .getAsLong();
  }
}

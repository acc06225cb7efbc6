package io.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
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
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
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
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"epoll", "nio"})
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TcpTransportTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final JobSecret SECRET = new JobSecret(JobSecret.randomBytes(32));

  @Parameter String kind;
  private final List<Transport> ranks = new ArrayList<>();
  private final List<Socket> strangers = new ArrayList<>();
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private final MemorySegment buffer = Arena.ofAuto().allocate(1 << 20);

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
    for (int seed = 0; seed < 30; seed++) {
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
  void anotherJobsSecretConnectsNothing() throws Exception {
    open(0, 2, SECRET);
    open(1, 2, new JobSecret(JobSecret.randomBytes(32)));
    start();
    while (failures.isEmpty()) {
      assertThat(write(1, 0, 7)).isZero();
      pollAll();
    }
    assertThat(failures).singleElement().asString().contains("does not have this job's secret");
    assertThat(statistic(0, "tcp.connections")).isZero();
  }

  @Test
  void listenerMustProveTheSecretToo() throws Exception {
    try (ServerSocket impostor = new ServerSocket(0, 1, LOOPBACK)) {
      Transport rank = open(0, 2, SECRET);
      rank.start(List.of(rank.address(), Connector.encode(LOOPBACK, impostor.getLocalPort())));
      write(0, 1, 7);
      try (Socket socket = impostor.accept()) {
        byte[] script = new byte[Handshake.NONCE_BYTES + Handshake.VERDICT_BYTES];
        script[Handshake.NONCE_BYTES] = Handshake.ACCEPTED;
        socket.getOutputStream().write(script);
        while (failures.isEmpty()) {
          assertThat(write(0, 1, 7)).isZero();
          pollAll();
        }
      }
    }
    assertThat(failures).singleElement().asString().contains("does not have this job's secret");
  }

  @Test
  void garbageAndReplayAreDenied() throws Exception {
    openJob(2);
    byte[] nonce = new byte[Handshake.NONCE_BYTES];
    Socket overheard = stranger(0);
    byte[] challenge = receive(overheard, Handshake.NONCE_BYTES);
    byte[] hello =
        ByteBuffer.allocate(Handshake.HELLO_BYTES)
            .putInt(1)
            .put(nonce)
            .put(SECRET.proof(Handshake.DIAL_ROLE, 1, 0, challenge, nonce))
            .array();
    byte[] garbage = new byte[Handshake.HELLO_BYTES];
    new Random(1).nextBytes(garbage);
    for (byte[] attempt : List.of(hello, garbage)) {
      Socket stranger = stranger(0);
      receive(stranger, Handshake.NONCE_BYTES);
      stranger.getOutputStream().write(attempt);
      assertThat(receive(stranger, Handshake.VERDICT_BYTES)[0]).isEqualTo(Handshake.DENIED);
      assertThat(stranger.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(statistic(0, "tcp.connections")).isZero();
    overheard.getOutputStream().write(hello);
    assertThat(receive(overheard, Handshake.VERDICT_BYTES)[0]).isEqualTo(Handshake.ACCEPTED);
    assertThat(failures).isEmpty();
  }

  @Test
  void rankCrowdedOutBySilentStrangersDialsAgain() throws Exception {
    openJob(2);
    Socket oldest = stranger(0);
    assertThat(write(1, 0, 7)).isZero();
    for (int i = 0; i < Connector.MAX_PENDING; i++) {
      Socket silent = stranger(0);
      while (silent.getInputStream().available() == 0) {
        ranks.get(0).poll(_ -> {});
      }
    }
    assertThat(oldest.getInputStream().readAllBytes()).hasSize(Handshake.NONCE_BYTES);
    exchange(1, 0);
    assertThat(failures).isEmpty();
  }

  @Test
  void dataPathAllocatesNothing() throws Exception {
    assumeTrue(kind.equals("epoll"), "the JDK's selector allocates");
    openJob(5);
    for (int peer = 1; peer < 5; peer++) {
      exchange(0, peer);
    }
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    IntConsumer drain = peer -> link(0, peer).read(buffer, 0, 64);
    int rounds = 10_000;
    long allocated = 0;
    for (int pass = 0; pass < 2; pass++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < rounds; i++) {
        link(1, 0).write(buffer, 0, 8, buffer, 8, 8);
        ranks.get(0).poll(drain);
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(allocated).isLessThan(rounds);
  }

  @Test
  void closingReleasesEveryDescriptor() throws Exception {
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long before = 0;
    for (int round = 0; round <= 50; round++) {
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

  private Transport open(int rank, int size, JobSecret secret) throws UnavailableException {
    FailureListener listener = (failed, reason) -> failures.add(failed + ": " + reason);
    var context =
        new TransportContext(rank, size, LOOPBACK, secret, new Settings(Map.of()), listener);
    ranks.add(
        kind.equals("nio")
            ? TcpTransport.open(context, new NioSockets())
            : new TcpProvider().open(context));
    return ranks.getLast();
  }

  private void openJob(int size) throws UnavailableException {
    for (int rank = 0; rank < size; rank++) {
      open(rank, size, SECRET);
    }
    start();
  }

  private void start() throws UnavailableException {
    for (Transport rank : ranks) {
      rank.start(ranks.stream().map(Transport::address).toList());
    }
  }

  private Link link(int rank, int peer) {
    return ranks.get(rank).link(peer);
  }

  private int write(int rank, int peer, int value) {
    buffer.set(JAVA_BYTE, 0, (byte) value);
    return link(rank, peer).write(buffer, 0, 1, MemorySegment.NULL, 0, 0);
  }

  private void fill() {
    while (link(0, 1).write(buffer, 0, 0, buffer, 0, (int) buffer.byteSize()) > 0) {
      Thread.onSpinWait();
    }
  }

  private void pollAll() {
    ranks.forEach(rank -> rank.poll(_ -> {}));
  }

  private void exchange(int from, int to) {
    while (write(from, to, 42) == 0) {
      pollAll();
    }
    while (link(to, from).read(buffer, 1, 1) == 0) {
      pollAll();
    }
    assertThat(buffer.get(JAVA_BYTE, 1)).isEqualTo((byte) 42);
  }

  private CompletableFuture<Void> startAwait(int rank) {
    Transport transport = ranks.get(rank);
    while (!transport.arm()) {
      transport.poll(_ -> {});
    }
    return CompletableFuture.runAsync(transport::await, task -> new Thread(task).start());
  }

  /** An await may end early, but not for ever. */
  private CompletableFuture<Void> sleepSoundly(int rank) throws Exception {
    for (int attempt = 0; attempt < 5; attempt++) {
      var sleep = startAwait(rank);
      if (!endsSoon(sleep)) {
        return sleep;
      }
    }
    throw new AssertionError("await does not block");
  }

  private static boolean endsSoon(CompletableFuture<Void> sleep) throws Exception {
    try {
      sleep.get(100, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    }
  }

  private Socket stranger(int rank) throws IOException {
    strangers.add(new Socket(LOOPBACK, Connector.decode(ranks.get(rank).address()).getPort()));
    return strangers.getLast();
  }

  private byte[] receive(Socket socket, int length) throws IOException {
    while (socket.getInputStream().available() < length) {
      pollAll();
    }
    return socket.getInputStream().readNBytes(length);
  }

  private long statistic(int rank, String name) {
    return ranks.get(rank).statistics().stream()
        .filter(statistic -> statistic.name().equals(name))
        .findFirst()
        .orElseThrow()
        .value()
        .getAsLong();
  }
}

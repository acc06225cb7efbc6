package io.oriel.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.Version;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EnvironmentBootstrapTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final String SECRET = "0123456789abcdef";

  @TempDir Path directory;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<AutoCloseable> opened = new CopyOnWriteArrayList<>();
  private final Map<Integer, CompletableFuture<String>> notices = new ConcurrentHashMap<>();
  private final Map<String, String> environment = new HashMap<>();
  private int port;

  @BeforeEach
  void describeJob() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
      port = free.getLocalPort();
    }
    environment.put("ORIEL_COORDINATOR", "127.0.0.1:" + port);
    useSecret(SECRET, "rw-------");
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
    threads.shutdown();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1:PORT", "localhost:PORT", "unix:DIR/socket"})
  void ranksGatherAndLeaveAndEachRunHasItsOwnSecret(String coordinator) throws Exception {
    environment.put(
        "ORIEL_COORDINATOR", coordinator.replace("PORT", "" + port).replace("DIR", "" + directory));
    Set<String> proofs = new HashSet<>();
    for (int run = 1; run <= 2; run++) {
      List<ControlPlane> job = job(3);
      List<byte[]> expected = List.of(new byte[0], new byte[3_000_000], new byte[] {7});
      for (var result : onAll(job, plane -> plane.allGather(expected.get(plane.rank())))) {
        assertThat(Arrays.deepEquals(result.get().toArray(), expected.toArray())).isTrue();
      }
      for (ControlPlane plane : job) {
        assertThat(plane.address().isLoopbackAddress()).isTrue();
        proofs.add(Arrays.toString(plane.secret().proof("test", 0, 0)));
      }
      assertThat(proofs).hasSize(run);
      for (var left : onAll(job, EnvironmentBootstrapTest::leaveAndClose)) {
        left.get();
      }
    }
    assertThat(notices).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void rankThatClosesWithoutLeavingFailsTheOthers(int victim) throws Exception {
    List<ControlPlane> job = new ArrayList<>(job(3));
    job.remove(victim).close();
    for (ControlPlane survivor : job) {
      assertThatThrownBy(() -> survivor.allGather(new byte[1]))
          .hasMessageStartingWith("rank " + victim + " failed: its process ended");
      assertThat(notice(survivor.rank()).getNow("untold")).startsWith(victim + " its process");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void firstReportReachesAllThoughTheReporterClosesAtOnce(int reporter) throws Exception {
    List<ControlPlane> job = job(3);
    job.get(reporter).reportFailure(2, "x".repeat(100_000));
    job.get(reporter).reportFailure(1, "second");
    job.get(reporter).close();
    for (int rank = 0; rank < 3; rank++) {
      assertThat(notice(rank).get()).isEqualTo("2 " + "x".repeat(Member.MAX_REASON_CHARS) + "...");
    }
  }

  @Test
  void rankThatStopsReadingDelaysNobodysNotice() throws Exception {
    Future<ControlPlane> first = join(0, 3);
    Future<ControlPlane> second = join(1, 3);
    Socket stopped = dial();
    stopped.getOutputStream().write(hello(stopped, 2, 3));
    List<ControlPlane> started = List.of(first.get(), second.get());
    stopped.getOutputStream().write(Frame.of(Frame.Kind.GATHER, 0, new byte[1]).encode().array());
    for (var result : onAll(started, plane -> plane.allGather(new byte[8 << 20]))) {
      assertThat(result.get()).hasSize(3);
    }
    first.get().reportFailure(0, "it threw");
    assertThat(notice(1).get()).isEqualTo("0 it threw");
  }

  @Test
  void leavingDuringOthersGatherIsAFailure() throws Exception {
    for (var call :
        onAll(job(2), p -> p.rank() == 1 ? leaveAndClose(p) : p.allGather(new byte[0]))) {
      assertThatThrownBy(call::get).hasMessageContaining("rank 1 failed: it finished while");
    }
  }

  @Test
  void absentRanksAreNamedOnAllThatJoined() throws Exception {
    Future<ControlPlane> patient = join(0, 4);
    dial();
    environment.put("ORIEL_JOIN_TIMEOUT", "2s");
    for (var rank : List.of(join(2, 4), patient)) {
      assertThatThrownBy(rank::get).hasMessageContaining("ranks 1, 3 did not join in time");
    }
    environment.put("ORIEL_JOIN_TIMEOUT", "100ms");
    assertThatThrownBy(join(1, 2)::get).hasMessageContaining("rank 0 did not join in time");
  }

  @Test
  void disagreementsEndTheJoin() {
    for (var rank : List.of(join(0, 3), join(1, 3), join(1, 3))) {
      assertThatThrownBy(rank::get).hasMessageContaining("two processes have ORIEL_RANK=1");
    }
    for (var rank : List.of(join(0, 2), join(1, 3))) {
      assertThatThrownBy(rank::get).hasMessageContaining("ORIEL_SIZE=3, but rank 0 has 2");
    }
    Invitation now = EnvironmentBootstrap.invitation(settings(1, 2));
    Invitation old = new Invitation(1, 2, "0.0.1", now.rendezvous(), now.key(), now.timeout());
    for (var rank :
        List.of(join(0, 2), start(() -> Member.join(old, settings(1, 2), (r, why) -> {})))) {
      assertThatThrownBy(rank::get).hasMessageContaining("rank 1 runs Oriel 0.0.1");
    }
  }

  @Test
  void lateDuplicatesLeaveTheRunningJobAlone() throws Exception {
    List<ControlPlane> job = job(2);
    assertThatThrownBy(join(1, 2)::get).hasMessageContaining("two processes have ORIEL_RANK=1");
    assertThatThrownBy(join(0, 2)::get).hasMessageContaining("only one process may be rank 0");
    for (var result : onAll(job, plane -> plane.allGather(new byte[1]))) {
      assertThat(result.get()).hasSize(2);
    }
  }

  @Test
  void strangersNeitherStallNorEndTheJob() throws Exception {
    Future<ControlPlane> first = join(0, 2);
    Socket oldest = dial();
    for (int i = 0; i < Doorman.MAX_PENDING; i++) {
      dial();
    }
    assertThat(read(oldest).kind()).isEqualTo(Frame.Kind.CHALLENGE);
    assertThat(oldest.getInputStream().read()).isEqualTo(-1);

    Random random = new Random(1);
    for (int i = 0; i < 100; i++) {
      byte[] garbage = new byte[5 + random.nextInt(60)];
      random.nextBytes(garbage);
      if (i % 2 == 0) {
        ByteBuffer.wrap(garbage).putInt(garbage.length - 4).put((byte) (i % 11));
      }
      dial().getOutputStream().write(garbage);
    }

    Socket replay = dial();
    read(replay);
    replay.getOutputStream().write(hello(dial(), 1, 2));
    assertThat(read(replay).kind()).isEqualTo(Frame.Kind.DENIED);

    useSecret("the secret of another job", "rw-------");
    assertThatThrownBy(join(1, 2)::get).hasMessageContaining("has another secret");

    useSecret("\n " + SECRET + "\n", "r--------");
    assertThat(join(1, 2).get().size()).isEqualTo(first.get().size());
    assertThat(notices).isEmpty();
  }

  @Test
  void coordinatorMustProveTheSecretToo() throws Exception {
    try (ServerSocket impostor = new ServerSocket(port, 1, LOOPBACK)) {
      Future<ControlPlane> rank = join(1, 2);
      try (Socket socket = impostor.accept()) {
        byte[] zeros = new byte[32];
        socket.getOutputStream().write(Frame.of(Frame.Kind.CHALLENGE, 0, zeros).encode().array());
        byte[] echoed = read(socket).field(3);
        socket
            .getOutputStream()
            .write(Frame.of(Frame.Kind.WELCOME, 0, zeros, echoed).encode().array());
        assertThatThrownBy(rank::get).hasMessageContaining("has another secret");
      }
    }
  }

  @Test
  void badSettingsAreNamed() throws IOException {
    var bootstrap = new EnvironmentBootstrap();
    assertThat(bootstrap.join(new Settings(Map.of()), (r, why) -> {})).isEmpty();
    assertThatThrownBy(() -> bootstrap.join(new Settings(environment), (r, why) -> {}))
        .hasMessageStartingWith("ORIEL_RANK, ORIEL_SIZE must be set too");
    assertThatThrownBy(join(2, 2)::get).hasMessageContaining("from 0 to 1");
    useSecret(SECRET, "rw-r-----");
    assertThatThrownBy(join(0, 1)::get).hasMessageContainingAll("open to others", "umask 077");
    useSecret("short" + " ".repeat(20), "rw-------");
    assertThatThrownBy(join(0, 1)::get).hasMessageContaining("holds 5 bytes");
    for (String bad : List.of("host", "host:0", "host:65536", "::1:80", "unix:", "0.0.0.0:80")) {
      environment.put("ORIEL_COORDINATOR", bad);
      assertThatThrownBy(() -> Rendezvous.parse(settings(0, 1)))
          .hasMessageContaining("ORIEL_COORDINATOR is \"" + bad);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost:7000", "127.0.0.1:7000", "127.0.1.1:7000", "[::1]:7000"})
  void loopbackCoordinatorListensOnLoopbackOnly(String coordinator) throws IOException {
    environment.put("ORIEL_COORDINATOR", coordinator);
    var address = (InetSocketAddress) Rendezvous.parse(settings(0, 1)).listenAddress();
    assertThat(address.getAddress().isLoopbackAddress()).isTrue();
  }

  private static Object leaveAndClose(ControlPlane plane) {
    plane.leave();
    plane.close();
    return plane;
  }

  private void useSecret(String content, String permissions) throws IOException {
    Path file = Files.writeString(Files.createTempFile(directory, "secret", ""), content);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    environment.put("ORIEL_SECRET_FILE", file.toString());
  }

  private Settings settings(int rank, int size) {
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(Map.of("ORIEL_RANK", "" + rank, "ORIEL_SIZE", "" + size));
    return new Settings(all);
  }

  private CompletableFuture<String> notice(int rank) {
    return notices.computeIfAbsent(rank, _ -> new CompletableFuture<>());
  }

  private Future<ControlPlane> join(int rank, int size) {
    Settings settings = settings(rank, size);
    FailureListener listener = (failed, reason) -> notice(rank).complete(failed + " " + reason);
    return start(() -> new EnvironmentBootstrap().join(settings, listener).orElseThrow());
  }

  private Future<ControlPlane> start(Callable<ControlPlane> join) {
    return threads.submit(
        () -> {
          ControlPlane plane = join.call();
          opened.add(plane);
          return plane;
        });
  }

  /** Rank 0 starts last. */
  private List<ControlPlane> job(int size) throws Exception {
    List<ControlPlane> planes = new ArrayList<>();
    for (var rank : IntStream.range(0, size).mapToObj(i -> join(size - 1 - i, size)).toList()) {
      planes.addFirst(rank.get());
    }
    return planes;
  }

  private <T> List<Future<T>> onAll(List<ControlPlane> job, Function<ControlPlane, T> call) {
    return job.stream().map(plane -> threads.submit(() -> call.apply(plane))).toList();
  }

  private Socket dial() throws InterruptedException {
    while (true) {
      try {
        Socket socket = new Socket(LOOPBACK, port);
        opened.add(socket);
        return socket;
      } catch (IOException notListeningYet) {
        Thread.sleep(10);
      }
    }
  }

  /** The right answer to the challenge that arrives on the socket. */
  private byte[] hello(Socket socket, int rank, int size) throws IOException {
    byte[] nonce = new byte[32];
    byte[] count = ("" + size).getBytes(UTF_8);
    byte[] version = Version.current().getBytes(UTF_8);
    byte[] proof =
        new JobSecret(SECRET.getBytes(UTF_8))
            .proof(Invitation.MEMBER_ROLE, rank, 0, read(socket).field(0), nonce, count, version);
    return Frame.of(Frame.Kind.HELLO, rank, nonce, count, version, proof).encode().array();
  }

  private static Frame read(Socket socket) throws IOException {
    InputStream in = socket.getInputStream();
    return Frame.decode(ByteBuffer.wrap(in.readNBytes(ByteBuffer.wrap(in.readNBytes(4)).getInt())));
  }
}

package io.oriel.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.oriel.Version;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Settings;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The control planes of one job, some of whose ranks a test may play by hand. */
final class Planes implements AutoCloseable {
  private static final String SECRET = "a secret for the control tests";
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final List<AutoCloseable> opened = new CopyOnWriteArrayList<>();
  private final Map<Integer, CompletableFuture<String>> notices = new ConcurrentHashMap<>();
  private final Path secretFile = Files.writeString(Files.createTempFile("oriel", ""), SECRET);
  private final JobSecret key = new JobSecret(SECRET.getBytes(UTF_8));
  private final int size;
  private final String failureTimeout;
  private final int port;

  Planes(int size, String failureTimeout) throws IOException {
    this.size = size;
    this.failureTimeout = failureTimeout;
    try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
      port = free.getLocalPort();
    }
  }

  Future<Member> join(int rank) {
    Settings settings =
        new Settings(
            Map.of(
                "ORIEL_RANK", "" + rank,
                "ORIEL_SIZE", "" + size,
                "ORIEL_COORDINATOR", "127.0.0.1:" + port,
                "ORIEL_SECRET_FILE", secretFile.toString(),
                "ORIEL_FAILURE_TIMEOUT", failureTimeout));
    return start(
        () -> {
          Member member =
              Member.join(
                  EnvironmentBootstrap.invitation(settings),
                  settings,
                  (failed, reason) -> notice(rank).complete(failed + " " + reason));
          opened.add(member);
          return member;
        });
  }

  List<Future<Member>> joinAllBut(int absent) {
    return IntStream.range(0, size).filter(rank -> rank != absent).mapToObj(this::join).toList();
  }

  <T> Future<T> start(Callable<T> task) {
    return threads.submit(task);
  }

  static <T> List<T> all(List<Future<T>> futures) throws Exception {
    List<T> results = new ArrayList<>();
    for (Future<T> future : futures) {
      results.add(future.get());
    }
    return results;
  }

  /** The failed rank and the reason, as this rank was told. */
  CompletableFuture<String> notice(int rank) {
    return notices.computeIfAbsent(rank, _ -> new CompletableFuture<>());
  }

  /** Joins as a rank other than 0. */
  Socket play(int rank) throws Exception {
    Socket socket = null;
    while (socket == null) {
      try {
        socket = new Socket(LOOPBACK, port);
      } catch (IOException notListeningYet) {
        Thread.sleep(2);
      }
    }
    opened.add(socket);
    byte[][] signed = {
      next(socket, Frame.Kind.CHALLENGE).field(0),
      new byte[Invitation.NONCE_BYTES],
      Integer.toString(size).getBytes(UTF_8),
      Version.current().getBytes(UTF_8)
    };
    byte[] proof = key.proof(Invitation.MEMBER_ROLE, rank, 0, signed);
    send(socket, Frame.of(Frame.Kind.HELLO, rank, signed[1], signed[2], signed[3], proof));
    next(socket, Frame.Kind.START);
    return socket;
  }

  /** Admits one rank, as rank 0 would, and starts the job. */
  Socket playRankZero(int failureMillis) throws IOException {
    try (ServerSocket listener = new ServerSocket(port, 1, LOOPBACK)) {
      Socket socket = listener.accept();
      opened.add(socket);
      welcome(socket, key, new byte[Invitation.NONCE_BYTES]);
      send(socket, Frame.of(Frame.Kind.START, failureMillis, LOOPBACK.getAddress()));
      return socket;
    }
  }

  /** A listener's side of the handshake. */
  static void welcome(Socket socket, JobSecret key, byte[] runNonce) throws IOException {
    byte[] nonce = new byte[Invitation.NONCE_BYTES];
    send(socket, Frame.of(Frame.Kind.CHALLENGE, 0, nonce));
    Frame hello = next(socket, Frame.Kind.HELLO);
    byte[] proof =
        key.proof(Invitation.COORDINATOR_ROLE, 0, hello.number(), nonce, hello.field(0), runNonce);
    send(socket, Frame.of(Frame.Kind.WELCOME, 0, runNonce, proof));
  }

  static void send(Socket socket, Frame frame) throws IOException {
    socket.getOutputStream().write(frame.encode().array());
  }

  /** Skips frames of other kinds. */
  static Frame next(Socket socket, Frame.Kind kind) throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    Frame frame;
    do {
      frame = Frame.decode(ByteBuffer.wrap(in.readNBytes(in.readInt())));
    } while (frame.kind() != kind);
    return frame;
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
    threads.shutdown();
    Files.delete(secretFile);
  }
}

package io.oriel.engine.control;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.JobSecret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.function.ObjIntConsumer;
import org.slf4j.LoggerFactory;

/** A listener that passes on only connections that prove the secret. On the loop's thread. */
final class Doorman implements Connection.Handler {
  /** Hears of a rank that has proved the secret, and takes over its connection. */
  interface Admission {
    void admit(Connection connection, int rank, String size, String version) throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Challenge(byte[] nonce, long sentNanos) {}

  /** Beyond this the oldest goes; if it was a rank, it dials again. */
  static final int MAX_PENDING = 256;

  private static final Duration HANDSHAKE_TIME = Duration.ofSeconds(10);
  private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);
  private static final int BACKLOG = 4096;

  private final Loop loop;
  private final JobSecret key;
  private final byte[] runNonce;
  private final Admission admission;
  private final SocketAddress address;
  private final ServerSocketChannel listener;
  private final SelectionKey registration;
  private final LinkedHashMap<Connection, Challenge> pending = new LinkedHashMap<>();
  private boolean sweepScheduled;
  private boolean sawWrongSecret;
  private boolean warned;

  Doorman(Loop loop, SocketAddress address, JobSecret key, byte[] runNonce, Admission admission)
      throws IOException {
    this.loop = loop;
    this.key = key;
    this.runNonce = runNonce;
    this.admission = admission;
    this.address = address;
    boolean everyFamily =
        address instanceof InetSocketAddress inet && inet.getAddress().isAnyLocalAddress();
    listener =
        everyFamily
            ? ServerSocketChannel.open()
            : ServerSocketChannel.open(Rendezvous.family(address));
    registration = loop.register(listener, SelectionKey.OP_ACCEPT, this::accept);
    listener.bind(address, BACKLOG);
  }

  /** On any port, for each {@link Visit} of a rank that rank 0 has admitted. */
  static Doorman ofRun(
      Loop loop, InetAddress host, JobSecret runSecret, ObjIntConsumer<Connection> admission)
      throws IOException {
    return new Doorman(
        loop,
        new InetSocketAddress(host, 0),
        runSecret,
        new byte[0],
        (connection, rank, _, _) -> admission.accept(connection, rank));
  }

  InetAddress host() {
    return Rendezvous.host(address);
  }

  /** What tells other ranks where to connect. */
  Frame announcement(Frame.Kind kind) throws IOException {
    int port = ((InetSocketAddress) listener.getLocalAddress()).getPort();
    return Frame.of(kind, port, host().getAddress());
  }

  boolean sawWrongSecret() {
    return sawWrongSecret;
  }

  /**
   * A port stays open, to tell latecomers why they cannot join. A socket file goes now, since a
   * kill would leave it in the next job's way.
   */
  void allHaveJoined() {
    if (address instanceof UnixDomainSocketAddress) {
      close();
    }
  }

  /** Frees the address for the next job. */
  void close() {
    if (listener.isOpen()) {
      Loop.discard(listener);
      if (address instanceof UnixDomainSocketAddress unix) {
        Loop.discard(() -> Files.deleteIfExists(unix.getPath()));
      }
    }
    pending.keySet().forEach(Connection::close);
    pending.clear();
  }

  @Override
  public void received(Connection from, Frame hello) throws IOException {
    if (hello.kind() != Frame.Kind.HELLO) {
      throw hello.unexpected();
    }
    int rank = hello.number();
    byte[] ours = requireNonNull(pending.remove(from)).nonce();
    byte[] theirs = hello.field(0);
    byte[][] signed = {ours, theirs, hello.field(1), hello.field(2)};
    if (!key.verify(hello.field(3), Invitation.MEMBER_ROLE, rank, 0, signed)) {
      sawWrongSecret = true;
      from.send(Frame.of(Frame.Kind.DENIED, 0));
      from.close();
      return;
    }
    byte[] proof = key.proof(Invitation.COORDINATOR_ROLE, 0, rank, ours, theirs, runNonce);
    from.send(Frame.of(Frame.Kind.WELCOME, 0, runNonce, proof));
    admission.admit(from, rank, hello.text(1), hello.text(2));
  }

  @Override
  public void lost(Connection connection, IOException cause) {
    pending.remove(connection);
  }

  /** One at a time, so that a flood of new connections takes turns with the handshakes. */
  private void accept() {
    SocketChannel channel = null;
    try {
      channel = listener.accept();
      if (channel != null) {
        challenge(new Connection(loop, channel, this));
      }
    } catch (IOException e) {
      if (channel != null) {
        Loop.discard(channel);
      } else {
        if (!warned) {
          warned = true;
          LoggerFactory.getLogger(Doorman.class)
              .warn("cannot accept a rank's connection ({}); check ulimit -n", e.getMessage());
        }
        pauseAccepting();
      }
    }
  }

  /** Out of descriptors, the listener stays ready and would keep the thread spinning. */
  private void pauseAccepting() {
    registration.interestOps(0);
    loop.schedule(
        ACCEPT_PAUSE,
        () -> {
          if (registration.isValid()) {
            registration.interestOps(SelectionKey.OP_ACCEPT);
          }
        });
  }

  private void challenge(Connection connection) {
    if (pending.size() == MAX_PENDING) {
      pending.pollFirstEntry().getKey().close();
    }
    byte[] nonce = JobSecret.randomBytes(Invitation.NONCE_BYTES);
    pending.put(connection, new Challenge(nonce, System.nanoTime()));
    connection.send(Frame.of(Frame.Kind.CHALLENGE, 0, nonce));
    if (!sweepScheduled) {
      sweep();
    }
  }

  private void sweep() {
    sweepScheduled = false;
    while (!pending.isEmpty() && !sweepScheduled) {
      long age = System.nanoTime() - pending.firstEntry().getValue().sentNanos();
      if (age >= HANDSHAKE_TIME.toNanos()) {
        pending.pollFirstEntry().getKey().close();
      } else {
        loop.schedule(HANDSHAKE_TIME.minusNanos(age), this::sweep);
        sweepScheduled = true;
      }
    }
  }
}

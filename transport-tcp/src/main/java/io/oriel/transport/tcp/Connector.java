package io.oriel.transport.tcp;

import io.oriel.spi.Setting;
import io.oriel.spi.TransportContext;
import io.oriel.transport.tcp.Sockets.Interest;
import io.oriel.transport.tcp.Sockets.Listener;
import io.oriel.transport.tcp.Sockets.Wire;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SequencedSet;
import java.util.function.IntFunction;

/** Makes each pair's one connection. If both ranks dial, the lower rank's connection is kept. */
final class Connector {
  /** Unproved connections; beyond this the oldest goes. If it was a rank's, it dials again. */
  static final int MAX_PENDING = 256;

  private static final int MAX_REDIALS = 100;
  private static final int ACCEPTS_PER_POLL = 16;
  private static final Duration ANSWER_TIME = Duration.ofSeconds(10);

  private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);

  /** For TCP's own handshake only: a peer that is merely paused may take any time over ours. */
  private final Duration connectTime;

  private final TransportContext context;
  private final Sockets sockets;
  private final Readiness readiness;
  private final IntFunction<TcpLink> links;
  private final Listener listener;
  private final Readiness.Watch listening;
  private final MemorySegment scratch = Arena.ofAuto().allocate(Handshake.HELLO_BYTES);
  private final SequencedSet<Answer> answers = new LinkedHashSet<>();
  private final Map<Integer, Dial> dials = new HashMap<>();
  private List<byte[]> addresses = List.of();
  private OptionalLong acceptAgainNanos = OptionalLong.empty();

  Connector(
      TransportContext context, Sockets sockets, Readiness readiness, IntFunction<TcpLink> links)
      throws IOException {
    this.context = context;
    this.sockets = sockets;
    this.readiness = readiness;
    this.links = links;
    connectTime = Patience.of(context.settings()).limit();
    listener = sockets.listen(context.address());
    listening = readiness.watch(listener, Interest.ACCEPT, this::accept);
  }

  static byte[] encode(InetAddress host, int port) {
    byte[] ip = host.getAddress();
    return ByteBuffer.allocate(Character.BYTES + ip.length).putChar((char) port).put(ip).array();
  }

  static InetSocketAddress decode(byte[] address) throws UnknownHostException {
    byte[] ip = Arrays.copyOfRange(address, Character.BYTES, address.length);
    return new InetSocketAddress(InetAddress.getByAddress(ip), ByteBuffer.wrap(address).getChar());
  }

  TransportContext context() {
    return context;
  }

  Readiness readiness() {
    return readiness;
  }

  MemorySegment scratch() {
    return scratch;
  }

  int port() throws IOException {
    return listener.port();
  }

  void start(List<byte[]> all) {
    addresses = List.copyOf(all);
  }

  /** Whether anything is under way that needs polling or can time out. */
  boolean isBusy() {
    return !answers.isEmpty() || !dials.isEmpty() || acceptAgainNanos.isPresent();
  }

  void expire() {
    while (!answers.isEmpty() && answers.getFirst().isOlderThan(ANSWER_TIME)) {
      answers.removeFirst().watch.close();
    }
    for (Dial dial : List.copyOf(dials.values())) {
      if (!dial.isConnected() && dial.isOlderThan(connectTime)) {
        dial.watch.close();
        giveUp(dial.link(), "no answer within " + Setting.FAILURE_TIMEOUT.variable());
      }
    }
    if (acceptAgainNanos.isPresent() && System.nanoTime() - acceptAgainNanos.getAsLong() > 0) {
      acceptAgainNanos = OptionalLong.empty();
      listening.expect(Interest.ACCEPT);
    }
  }

  void dial(TcpLink link) {
    try {
      Wire wire = sockets.dial(decode(addresses.get(link.peer())));
      dials.put(link.peer(), new Dial(this, link, wire));
    } catch (IOException e) {
      giveUp(link, String.valueOf(e.getMessage()));
    }
  }

  /** A listener drops handshakes that are slow or crowded out; one that has gone refuses. */
  void dialBroke(Dial dial, IOException cause) {
    if (dial.isConnected()
        && !dial.isOlderThan(connectTime)
        && dial.link().countRedial() <= MAX_REDIALS) {
      dial(dial.link());
    } else {
      giveUp(dial.link(), String.valueOf(cause.getMessage()));
    }
  }

  void dialAnswered(Dial dial, byte verdict) {
    dials.remove(dial.link().peer());
    if (verdict == Handshake.ACCEPTED) {
      dial.link().establish(dial.wire, dial.watch);
      return;
    }
    dial.watch.close();
    if (verdict != Handshake.CROSSED) {
      giveUp(dial.link(), "what listens there does not have this job's secret");
    }
  }

  /** What to tell a peer that has proved the secret. */
  byte verdictOn(int peer) {
    boolean ownDialWins = dials.containsKey(peer) && context.rank() < peer;
    return ownDialWins || links.apply(peer).isSettled() ? Handshake.CROSSED : Handshake.ACCEPTED;
  }

  void accepted(int peer, Answer answer) {
    Dial crossed = dials.remove(peer);
    if (crossed != null) {
      crossed.watch.close();
    }
    links.apply(peer).establish(answer.wire, answer.watch);
  }

  void forget(Answer answer) {
    answers.remove(answer);
  }

  private void accept() {
    try {
      for (int i = 0; i < ACCEPTS_PER_POLL; i++) {
        Wire wire = listener.accept();
        if (wire == null) {
          return;
        }
        if (answers.size() == MAX_PENDING) {
          answers.removeFirst().watch.close();
        }
        Answer answer = new Answer(this, wire);
        answers.add(answer);
        answer.ready();
      }
    } catch (IOException e) {
      acceptFailed(e);
    }
  }

  /**
   * Descriptors have run out. Those of unproved connections come back by themselves; without any, a
   * peer would wait for ever.
   */
  private void acceptFailed(IOException cause) {
    listening.expect(Interest.NOTHING);
    if (answers.isEmpty()) {
      context
          .failures()
          .rankFailed(
              context.rank(),
              "it cannot accept a TCP connection (" + cause.getMessage() + "); check ulimit -n");
    } else {
      acceptAgainNanos = OptionalLong.of(System.nanoTime() + ACCEPT_PAUSE.toNanos());
    }
  }

  private void giveUp(TcpLink link, String problem) {
    dials.remove(link.peer());
    link.fail(
        "rank %d cannot connect to it by TCP at %s: %s"
            .formatted(context.rank(), describe(addresses.get(link.peer())), problem));
  }

  private static String describe(byte[] address) {
    try {
      InetSocketAddress socket = decode(address);
      return socket.getHostString() + " port " + socket.getPort();
    } catch (UnknownHostException e) {
      return "a malformed address";
    }
  }
}

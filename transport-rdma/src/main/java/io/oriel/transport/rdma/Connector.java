package io.oriel.transport.rdma;

import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Safeguards;
import io.oriel.spi.Setting;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.Peer.State;
import io.oriel.transport.rdma.verbs.ConnectionEvent;
import io.oriel.transport.rdma.verbs.ConnectionParameters;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes, accepts and ends connections through RDMA CM. When two ranks dial each other at once, the
 * lower rank's call stands: it rejects the other, and the higher rank gives its own up.
 */
final class Connector implements AutoCloseable {
  private static final int BACKLOG = 1024;
  private static final int RESOLVE_MILLIS = 20_000;
  private static final int EVENTS_PER_TURN = 64;

  /** The private data of a rejection: the caller is a stranger, or should await our own call. */
  private static final byte[] REFUSED = {0};

  private static final byte[] CROSSED = {1};

  private final Adapter adapter;
  private final Handshake handshake;
  private final Patience patience;
  private final Consumer<Peer> readable;
  private final @Nullable Peer[] peers;
  private final List<Peer> known = new ArrayList<>();
  private final Map<RdmaCmId, Connection> connections = new HashMap<>();

  /** When each connection that is under way began, oldest first. */
  private final SequencedMap<Peer, Long> begunNanos = new LinkedHashMap<>();

  private List<byte[]> addresses = List.of();
  private FailureListener failures;
  private boolean loopbackAccepted;

  Connector(
      TransportContext context, Adapter adapter, Consumer<Peer> readable, FailureListener failures)
      throws IOException {
    this.adapter = adapter;
    this.readable = readable;
    this.failures = failures;
    patience = new Patience(Safeguards.longestPause(context.settings()));
    peers = new Peer[context.size()];
    adapter.listener.listen(BACKLOG);
    Endpoint own =
        new Endpoint(
            (InetSocketAddress) adapter.listener.getSource(),
            adapter.limits.messageBytes(),
            adapter.limits.reads(),
            ByteBuffer.wrap(JobSecret.randomBytes(Endpoint.NONCE_BYTES)));
    handshake = new Handshake(context.secret(), context.rank(), own);
  }

  int rank() {
    return handshake.rank();
  }

  int size() {
    return peers.length;
  }

  byte[] address() {
    return handshake.own().encode();
  }

  /** Until now only the loopback connection could be made. */
  void start(List<byte[]> addresses, FailureListener failures) {
    this.addresses = List.copyOf(addresses);
    this.failures = failures;
  }

  Peer peer(int rank) {
    Peer peer = peers[rank];
    if (peer == null) {
      peer = new Peer(rank, endpoint(rank), adapter, this, readable);
      peers[rank] = peer;
      known.add(peer);
    }
    return peer;
  }

  private Endpoint endpoint(int rank) {
    return rank == rank() ? handshake.own() : Endpoint.decode(addresses.get(rank));
  }

  /** Posts what every queue holds back, so that the staging memory in it will come free. */
  void submitAll() {
    for (int i = 0; i < known.size(); i++) {
      known.get(i).sends.submit();
    }
  }

  /** Begins to connect, unless either end has. */
  void dial(Peer peer) {
    if (peer.state != State.IDLE) {
      return;
    }
    peer.state = State.DIALLING;
    begunNanos.put(peer, System.nanoTime());
    try {
      RdmaCmId id = adapter.events.createId(RdmaCm.RDMA_PS_TCP);
      connections.put(id, new Connection(id, peer, true));
      InetSocketAddress source = new InetSocketAddress(handshake.own().socket().getAddress(), 0);
      id.resolveAddr(source, peer.endpoint.socket(), RESOLVE_MILLIS);
    } catch (IOException e) {
      cannotConnect(peer, e.getMessage());
    }
  }

  boolean isConnecting() {
    return !begunNanos.isEmpty();
  }

  /** RDMA CM's own retries would take over a minute, whatever the failure time-out. */
  void expire() {
    while (isConnecting()
        && System.nanoTime() - begunNanos.firstEntry().getValue() > patience.limit().toNanos()) {
      cannotConnect(
          begunNanos.pollFirstEntry().getKey(),
          "no answer within " + Setting.FAILURE_TIMEOUT.variable());
    }
  }

  /** Handles waiting events, but not so many that strangers could hold the engine's lock. */
  boolean serveEvents() throws IOException {
    int served = 0;
    while (served < EVENTS_PER_TURN
        && adapter.events.getCmEvent(0) instanceof ConnectionEvent event) {
      served++;
      Connection connection = connections.get(event.getConnIdPriv());
      if (connection != null) {
        advance(connection, event);
      } else if (event.type() == RdmaCmEvent.EventType.RDMA_CM_EVENT_CONNECT_REQUEST) {
        answer(event);
      } else if (event.type() == RdmaCmEvent.EventType.RDMA_CM_EVENT_DEVICE_REMOVAL) {
        failSelf("its RDMA device was removed");
      }
    }
    return served > 0;
  }

  private void advance(Connection connection, ConnectionEvent event) {
    Peer peer = connection.peer;
    try {
      switch (event.type()) {
        case RDMA_CM_EVENT_ADDR_RESOLVED -> connection.id.resolveRoute(RESOLVE_MILLIS);
        case RDMA_CM_EVENT_ROUTE_RESOLVED ->
            connection.id.connect(prepare(connection, handshake.request(peer)));
        case RDMA_CM_EVENT_ESTABLISHED -> establish(connection, event);
        case RDMA_CM_EVENT_REJECTED -> rejected(connection, event);
        case RDMA_CM_EVENT_DISCONNECTED -> disconnected(peer);
        case RDMA_CM_EVENT_DEVICE_REMOVAL -> failSelf("its RDMA device was removed");
        case RDMA_CM_EVENT_ADDR_CHANGE, RDMA_CM_EVENT_TIMEWAIT_EXIT -> {}
        default -> cannotConnect(peer, event.toString());
      }
    } catch (IOException | UnavailableException e) {
      cannotConnect(peer, e.getMessage());
    }
  }

  private void rejected(Connection connection, ConnectionEvent event) throws IOException {
    Peer peer = connection.peer;
    boolean crossed = Arrays.equals(event.privateData(CROSSED.length), CROSSED);
    if (peer.state == State.CONNECTED) {
      // The peer left before the handshake's last message reached it.
      disconnected(peer);
    } else if (crossed && connection.dialled && peer.rank < rank()) {
      hangUp(peer);
    } else {
      cannotConnect(peer, event.toString());
    }
  }

  /** What the peer sent before it left is still delivered. */
  private void disconnected(Peer peer) throws IOException {
    adapter.completions.drain();
    fail(peer, "its RDMA connection was closed");
  }

  private void answer(ConnectionEvent request) {
    RdmaCmId id = request.getConnIdPriv();
    int claimed = Handshake.claimedRank(request);
    boolean inJob = claimed == rank() || (claimed >= 0 && claimed < addresses.size());
    if (!inJob || !handshake.isGenuineRequest(request, claimed, endpoint(claimed))) {
      reject(id, REFUSED);
      return;
    }
    Peer peer = peer(claimed);
    if (peer.isSelf() && !loopbackAccepted) {
      loopbackAccepted = true;
    } else if (peer.state == State.IDLE || (peer.state == State.DIALLING && claimed < rank())) {
      hangUp(peer);
      peer.state = State.ACCEPTING;
      begunNanos.putIfAbsent(peer, System.nanoTime());
    } else {
      reject(id, CROSSED);
      return;
    }
    Connection connection = new Connection(id, peer, false);
    connections.put(id, connection);
    try {
      id.accept(prepare(connection, handshake.reply(peer)));
    } catch (IOException | UnavailableException e) {
      cannotConnect(peer, e.getMessage());
    }
  }

  private static void reject(RdmaCmId id, byte[] reason) {
    try {
      ForeignProvider.CM.reject(id, reason);
    } catch (IOException callerIsGone) {
      // There is nobody left to tell.
    }
    ForeignProvider.CM.destroyCmId(id);
  }

  /** Receiver-not-ready retries stay at 0: credits see to it that a receive is always posted. */
  private ConnectionParameters prepare(Connection connection, byte[] privateData)
      throws IOException, UnavailableException {
    ForeignProvider.CM.setAckTimeout(connection.id, patience.ackExponent());
    connection.prepare(adapter);
    int reads = Math.min(adapter.limits.reads(), connection.peer.endpoint.reads());
    return new ConnectionParameters(privateData, reads, Patience.RETRIES);
  }

  private void establish(Connection connection, ConnectionEvent event) throws IOException {
    Peer peer = connection.peer;
    if (connection.dialled && !handshake.isGenuineReply(event, peer)) {
      cannotConnect(peer, "the listener did not prove the job's secret");
    } else if (connection.dialled || !peer.isSelf()) {
      connection.startSending();
      peer.state = State.CONNECTED;
      begunNanos.remove(peer);
      adapter.counters.connections.add(peer.isSelf() ? 0 : 1);
      peer.link.returnCredits();
    }
  }

  private void cannotConnect(Peer peer, @Nullable String cause) {
    fail(
        peer,
        "rank %d has no RDMA connection to it at %s (%s)"
            .formatted(rank(), peer.endpoint.socket().getAddress().getHostAddress(), cause));
  }

  void fail(Peer peer, String reason) {
    if (peer.state == State.FAILED) {
      return;
    }
    if (peer.state == State.CONNECTED && !peer.isSelf()) {
      adapter.counters.connections.add(-1);
    }
    peer.state = State.FAILED;
    begunNanos.remove(peer);
    hangUp(peer);
    peer.sends.abandon();
    failures.rankFailed(peer.rank, reason);
    adapter.sleeper.wake();
  }

  void failSelf(String reason) {
    fail(peer(rank()), reason);
  }

  private void hangUp(Peer peer) {
    List<Connection> ends =
        connections.values().stream().filter(end -> end.peer.rank == peer.rank).toList();
    for (Connection end : ends) {
      connections.remove(end.id);
      end.close();
    }
    peer.link.detach();
  }

  @Override
  public void close() {
    connections.values().forEach(Connection::close);
    connections.clear();
    adapter.counters.connections.add(-adapter.counters.connections.getAsLong());
    for (Peer peer : known) {
      peer.state = State.FAILED;
      peer.link.detach();
      peer.sends.abandon();
    }
  }
}

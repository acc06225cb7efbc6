package io.oriel.engine.control;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's view of the job: who has joined, the collective in progress, and the first failure. On
 * the loop's thread.
 */
final class Coordinator implements Uplink {

  private final Loop loop;
  private final Duration failureTimeout;
  private final Invitation invitation;
  private final Member self;
  private final Doorman doorman;
  private final Map<Integer, Seat> members = new HashMap<>();
  private final Map<Integer, Frame> arrivals = new TreeMap<>();
  private InetAddress host;
  private boolean started;
  private int gathers;
  private @Nullable ByteBuffer lastResult;

  /** The job has been left, has failed, or could not start. Nothing more is announced. */
  private boolean over;

  Coordinator(Loop loop, Invitation invitation, Duration failureTimeout, Member self)
      throws IOException {
    this.loop = loop;
    this.failureTimeout = failureTimeout;
    this.invitation = invitation;
    this.self = self;
    byte[] runNonce = JobSecret.randomBytes(Invitation.NONCE_BYTES);
    SocketAddress address = invitation.rendezvous().listenAddress();
    doorman = new Doorman(loop, address, invitation.key(), runNonce, this::admit);
    host = doorman.host();
    self.admitted(invitation.secretOfRun(runNonce), host);
    loop.schedule(invitation.timeout(), this::overdue);
    startIfComplete();
  }

  @Override
  public void send(Frame frame) {
    try {
      receive(0, frame);
    } catch (ProtocolException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    over = true;
    doorman.close();
  }

  private void admit(Connection connection, int rank, String size, String version)
      throws IOException {
    Optional<String> objection = objection(rank, size, version);
    if (objection.isPresent()) {
      Frame abort = Frame.of(Frame.Kind.ABORT, 0, objection.get());
      connection.send(abort);
      connection.close();
      if (!started) {
        end(abort);
      }
      return;
    }
    // Where a rank of another host arrived is an address of this host that peers can reach.
    if (host.isLoopbackAddress()) {
      host = connection.localHost();
    }
    Seat seat = new Seat(rank, connection);
    members.put(rank, seat);
    connection.trust(seat);
    startIfComplete();
  }

  private Optional<String> objection(int rank, String size, String version) {
    if (!version.equals(invitation.version())) {
      return Optional.of(
          "rank %d runs Oriel %s, but rank 0 runs %s; all ranks need the same version"
              .formatted(rank, version, invitation.version()));
    }
    if (!size.equals(Integer.toString(invitation.size()))
        || rank < 0
        || rank >= invitation.size()) {
      return Optional.of(
          "rank %d has %s=%s, but rank 0 has %d; all ranks need the same size"
              .formatted(rank, Setting.SIZE.variable(), size, invitation.size()));
    }
    if (rank == 0 || members.containsKey(rank)) {
      return Optional.of(
          "two processes have %s=%d; each needs its own rank, and each job its own %s"
              .formatted(Setting.RANK.variable(), rank, Setting.COORDINATOR.variable()));
    }
    return Optional.empty();
  }

  private void startIfComplete() {
    if (members.size() + 1 == invitation.size()) {
      started = true;
      doorman.allHaveJoined();
      announce(Frame.of(Frame.Kind.START, (int) failureTimeout.toMillis(), host.getAddress()));
      Pulse.start(loop, failureTimeout, this::beat);
    }
  }

  private void beat() {
    Frame alive = Frame.of(Frame.Kind.ALIVE, gathers);
    for (Seat seat : members.values()) {
      if (over) {
        return;
      }
      seat.connection.send(alive);
      if (seat.pulse.isOverdue()) {
        end(Frame.of(Frame.Kind.FAILED, seat.rank, Pulse.silenceReason(0, failureTimeout)));
      }
    }
  }

  private void overdue() {
    if (started) {
      return;
    }
    List<Integer> absent =
        IntStream.range(1, invitation.size())
            .filter(rank -> !members.containsKey(rank))
            .boxed()
            .toList();
    String reason =
        "%s; start every rank, or raise %s%s"
            .formatted(
                Absentees.describe(absent),
                Setting.JOIN_TIMEOUT.variable(),
                doorman.sawWrongSecret() ? ". A process with another secret was turned away" : "");
    end(Frame.of(Frame.Kind.ABORT, 0, reason));
  }

  private void receive(int rank, Frame frame) throws ProtocolException {
    switch (frame.kind()) {
      case OVERDUE -> overdue();
      case FAILED ->
          end(
              Frame.of(
                  Frame.Kind.FAILED, frame.rank(invitation.size()), Member.brief(frame.text(0))));
      case GATHER, LEAVE -> arrive(rank, frame);
      default -> throw frame.unexpected();
    }
  }

  private void arrive(int rank, Frame frame) throws ProtocolException {
    if (over) {
      return;
    }
    if (!started || arrivals.containsKey(rank)) {
      throw frame.unexpected();
    }
    int limit = Frame.maxContribution(invitation.size());
    if (frame.kind() == Frame.Kind.GATHER && frame.field(0).length > limit) {
      throw new ProtocolException("its part of a gather is over " + limit + " bytes");
    }
    if (!arrivals.isEmpty() && arrivals.values().iterator().next().kind() != frame.kind()) {
      int leaver = frame.kind() == Frame.Kind.LEAVE ? rank : arrivals.keySet().iterator().next();
      end(
          Frame.of(
              Frame.Kind.FAILED, leaver, "it finished while others were in a collective call"));
      return;
    }
    arrivals.put(rank, frame);
    if (arrivals.size() < invitation.size()) {
      return;
    }
    if (frame.kind() == Frame.Kind.LEAVE) {
      end(Frame.of(Frame.Kind.LEAVE, 0));
      return;
    }
    List<byte[]> contributions = new ArrayList<>();
    for (Frame arrival : arrivals.values()) {
      contributions.add(arrival.field(0));
    }
    arrivals.clear();
    Frame result = new Frame(Frame.Kind.GATHER, ++gathers, List.copyOf(contributions));
    ByteBuffer encoded = result.encode();
    lastResult = encoded;
    members.values().stream().filter(seat -> seat.direct).forEach(s -> s.connection.send(encoded));
    self.gathered(result);
  }

  private void end(Frame last) {
    if (!over) {
      close();
      announce(last);
    }
  }

  /** Rank 0 hears last, since its process may exit as soon as it has. */
  private void announce(Frame frame) {
    ByteBuffer encoded = frame.encode();
    members.values().forEach(seat -> seat.connection.send(encoded));
    try {
      self.receive(frame);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Seat implements Connection.Handler {
    private final int rank;
    private final Connection connection;
    private final Pulse pulse = new Pulse();

    /** Whether it gets the results of gathers from here, and not from a relay. */
    private boolean direct;

    private final Set<Frame.Kind> introduced = EnumSet.noneOf(Frame.Kind.class);

    Seat(int rank, Connection connection) {
      this.rank = rank;
      this.connection = connection;
      direct = Relay.parentOf(rank) == 0;
    }

    @Override
    public void received(Connection from, Frame frame) throws IOException {
      pulse.heard();
      switch (frame.kind()) {
        case ALIVE -> {}
        case RELAY -> introduce(frame, Relay.childrenOf(rank, invitation.size()));
        case DEPUTY -> introduce(frame, Deputy.ranksServed(invitation.size()));
        case PING -> connection.send(Frame.of(Frame.Kind.PING, 0));
        case DIRECT -> serveDirectly(frame);
        default -> receive(rank, frame);
      }
    }

    /** Tells these ranks of a listener of this one's. */
    private void introduce(Frame listener, IntStream callers) throws IOException {
      InetSocketAddress door = listener.door();
      if (!started || !introduced.add(listener.kind())) {
        throw listener.unexpected();
      }
      Frame checked = Frame.of(listener.kind(), door.getPort(), door.getAddress().getAddress());
      callers.forEach(caller -> requireNonNull(members.get(caller)).connection.send(checked));
    }

    private void serveDirectly(Frame request) throws ProtocolException {
      if (direct) {
        throw request.unexpected();
      }
      direct = true;
      if (lastResult != null && request.number() < gathers) {
        connection.send(lastResult);
      }
    }

    @Override
    public void lost(Connection ended, IOException cause) {
      end(Frame.of(Frame.Kind.FAILED, rank, Member.lossReason(cause)));
    }
  }
}

package io.oriel.engine.control;

import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Rank 0's view of the job: who has joined, the collective in progress, and the first failure. On
 * the loop's thread.
 */
final class Coordinator implements Uplink {
  private static final int MAX_RANKS_NAMED = 32;

  private final Invitation invitation;
  private final Member self;
  private final Doorman doorman;
  private final Map<Integer, Connection> members = new HashMap<>();
  private final Map<Integer, Frame> arrivals = new TreeMap<>();
  private InetAddress host;
  private boolean started;

  /** The job has been left, has failed, or could not start. Nothing more is announced. */
  private boolean over;

  Coordinator(Loop loop, Invitation invitation, Member self) throws IOException {
    this.invitation = invitation;
    this.self = self;
    byte[] runNonce = JobSecret.randomBytes(Invitation.NONCE_BYTES);
    doorman = new Doorman(loop, invitation, runNonce, this::admit);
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
    members.put(rank, connection);
    connection.trust(new Seat(rank));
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
      announce(Frame.of(Frame.Kind.START, 0, host.getAddress()));
    }
  }

  private void overdue() {
    if (started) {
      return;
    }
    List<String> absent =
        IntStream.range(1, invitation.size())
            .filter(rank -> !members.containsKey(rank))
            .mapToObj(Integer::toString)
            .toList();
    int named = Math.min(absent.size(), MAX_RANKS_NAMED);
    String reason =
        "%s %s%s did not join in time; start every rank, or raise %s%s"
            .formatted(
                absent.size() == 1 ? "rank" : "ranks",
                String.join(", ", absent.subList(0, named)),
                named < absent.size() ? " and " + (absent.size() - named) + " more" : "",
                Setting.JOIN_TIMEOUT.variable(),
                doorman.sawWrongSecret() ? ". A process with another secret was turned away" : "");
    end(Frame.of(Frame.Kind.ABORT, 0, reason));
  }

  private void receive(int rank, Frame frame) throws ProtocolException {
    switch (frame.kind()) {
      case OVERDUE -> overdue();
      case FAILED -> end(Frame.of(Frame.Kind.FAILED, frame.number(), frame.field(0)));
      case GATHER, LEAVE -> arrive(rank, frame);
      default -> throw frame.unexpected();
    }
  }

  private void arrive(int rank, Frame frame) throws ProtocolException {
    if (over) {
      return;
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
      end(frame);
      return;
    }
    List<byte[]> contributions = new ArrayList<>();
    for (Frame arrival : arrivals.values()) {
      contributions.add(arrival.field(0));
    }
    arrivals.clear();
    announce(new Frame(Frame.Kind.GATHER, 0, List.copyOf(contributions)));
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
    members.values().forEach(member -> member.send(encoded));
    try {
      self.receive(frame);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Seat implements Connection.Handler {
    private final int rank;

    Seat(int rank) {
      this.rank = rank;
    }

    @Override
    public void received(Connection from, Frame frame) throws ProtocolException {
      receive(rank, frame);
    }

    @Override
    public void lost(Connection connection, IOException cause) {
      end(Frame.of(Frame.Kind.FAILED, rank, Member.lossReason(cause)));
    }
  }
}

package io.oriel.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Goes round rank 0's addresses until one proves the secret, and then carries this rank's frames.
 * On the loop's thread.
 */
final class Dialer implements Uplink, Connection.Handler {
  /** For the connection and the challenge; rank 0 knows nothing of this rank until then. */
  private static final Duration ATTEMPT_TIME = Duration.ofSeconds(5);

  /** In the first round of several addresses, so that one which drops packets costs little. */
  private static final Duration FIRST_ATTEMPT_TIME = Duration.ofSeconds(1);

  /** How long past the time-out rank 0 has to say who is missing. */
  private static final Duration VERDICT_TIME = Duration.ofSeconds(2);

  private static final int MAX_PAUSE_MILLIS = 500;

  private final Loop loop;
  private final Invitation invitation;
  private final Member self;
  private @Nullable Connection connection;

  /** Rank 0's nonce and ours, once the current attempt has been challenged. */
  private List<byte[]> nonces = List.of();

  private String lastProblem = "no answer";
  private int rounds;

  /** This round's addresses, the index of the current one, and how many had another secret. */
  private List<SocketAddress> addresses = List.of();

  private int current;
  private int strangers;
  private boolean welcomed;
  private boolean closed;

  Dialer(Loop loop, Invitation invitation, Member self) {
    this.loop = loop;
    this.invitation = invitation;
    this.self = self;
    loop.schedule(invitation.timeout(), this::overdue);
    dial();
  }

  @Override
  public void send(Frame frame) {
    if (connection != null) {
      connection.send(frame);
    }
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public void received(Connection from, Frame frame) throws IOException {
    if (welcomed) {
      self.receive(frame);
    } else if (nonces.isEmpty() && frame.kind() == Frame.Kind.CHALLENGE) {
      answer(frame.field(0));
    } else if (!nonces.isEmpty() && frame.kind() == Frame.Kind.WELCOME) {
      checkWelcome(from, frame.field(0), frame.field(1));
    } else if (frame.kind() == Frame.Kind.DENIED) {
      wrongSecret(from);
    } else {
      throw frame.unexpected();
    }
  }

  @Override
  public void lost(Connection ended, IOException cause) {
    if (!welcomed) {
      retry(cause.toString());
    } else if (!closed) {
      self.fail(0, Member.lossReason(cause));
    }
  }

  private void dial() {
    if (closed) {
      return;
    }
    try {
      if (addresses.isEmpty()) {
        addresses = invitation.rendezvous().dialAddresses();
      }
      Connection attempt = Connection.dial(loop, addresses.get(current), this);
      connection = attempt;
      boolean hurry = rounds == 0 && addresses.size() > 1;
      loop.schedule(hurry ? FIRST_ATTEMPT_TIME : ATTEMPT_TIME, () -> abandonIfSilent(attempt));
    } catch (IOException | UnsupportedOperationException e) {
      retry(e.toString());
    }
  }

  private void abandonIfSilent(Connection attempt) {
    if (attempt.equals(connection) && nonces.isEmpty()) {
      attempt.close();
      retry("no answer");
    }
  }

  private void retry(String problem) {
    lastProblem = problem;
    connection = null;
    nonces = List.of();
    Duration pause = Duration.ZERO;
    if (++current >= addresses.size()) {
      addresses = List.of();
      current = 0;
      strangers = 0;
      pause = Duration.ofMillis(Math.min(5L + ++rounds, MAX_PAUSE_MILLIS));
    }
    loop.schedule(pause, this::dial);
  }

  private void answer(byte[] theirs) {
    int rank = invitation.rank();
    byte[] ours = JobSecret.randomBytes(Invitation.NONCE_BYTES);
    byte[] size = Integer.toString(invitation.size()).getBytes(UTF_8);
    byte[] version = invitation.version().getBytes(UTF_8);
    byte[] proof =
        invitation.key().proof(Invitation.MEMBER_ROLE, rank, 0, theirs, ours, size, version);
    nonces = List.of(theirs, ours);
    send(Frame.of(Frame.Kind.HELLO, rank, ours, size, version, proof));
  }

  private void checkWelcome(Connection from, byte[] runNonce, byte[] proof) throws IOException {
    byte[][] signed = {nonces.get(0), nonces.get(1), runNonce};
    if (!invitation
        .key()
        .verify(proof, Invitation.COORDINATOR_ROLE, 0, invitation.rank(), signed)) {
      wrongSecret(from);
      return;
    }
    self.admitted(invitation.secretOfRun(runNonce), from.localHost());
    from.trust(this);
    welcomed = true;
  }

  private void wrongSecret(Connection from) {
    from.close();
    if (++strangers < addresses.size()) {
      retry("a process with another secret answered");
      return;
    }
    self.cannotJoin(
        "the coordinator at %s has another secret; give every rank the same %s, and each job its own %s"
            .formatted(
                invitation.rendezvous(),
                Setting.SECRET_FILE.variable(),
                Setting.COORDINATOR.variable()));
  }

  private void overdue() {
    if (welcomed) {
      send(Frame.of(Frame.Kind.OVERDUE, 0));
      loop.schedule(VERDICT_TIME, () -> giveUp("it stopped answering"));
    } else {
      giveUp(lastProblem);
    }
  }

  private void giveUp(String problem) {
    self.cannotJoin(
        "rank 0 did not join in time at %s (%s); %s, or raise %s"
            .formatted(
                invitation.rendezvous(),
                problem,
                invitation.rendezvous().remedy(),
                Setting.JOIN_TIMEOUT.variable()));
  }
}

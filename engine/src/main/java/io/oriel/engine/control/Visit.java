package io.oriel.engine.control;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.JobSecret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A call at the {@link Doorman} of a rank other than 0, until both ends have proved the run's
 * secret. On the loop's thread.
 */
final class Visit implements Connection.Handler {
  private static final byte[] NOTHING = {};

  private final Member self;
  private final Consumer<Connection> onWelcome;
  private final Runnable onLoss;
  private final byte[] ownNonce = JobSecret.randomBytes(Invitation.NONCE_BYTES);
  private @Nullable Connection connection;
  private byte @Nullable [] challenge;

  /** The first action must give the connection its next handler. The second follows no welcome. */
  Visit(Member self, Consumer<Connection> onWelcome, Runnable onLoss) {
    this.self = self;
    this.onWelcome = onWelcome;
    this.onLoss = onLoss;
  }

  void dial(Loop loop, InetSocketAddress door) {
    try {
      connection = Connection.dial(loop, door, this);
    } catch (IOException | UnsupportedOperationException e) {
      onLoss.run();
    }
  }

  /** Before or after the welcome. */
  void close() {
    if (connection != null) {
      connection.close();
    }
  }

  @Override
  public void received(Connection from, Frame frame) throws IOException {
    JobSecret secret = self.secret();
    int rank = self.rank();
    if (challenge == null && frame.kind() == Frame.Kind.CHALLENGE) {
      challenge = frame.field(0);
      byte[][] signed = {challenge, ownNonce, NOTHING, NOTHING};
      byte[] proof = secret.proof(Invitation.MEMBER_ROLE, rank, 0, signed);
      from.send(Frame.of(Frame.Kind.HELLO, rank, ownNonce, NOTHING, NOTHING, proof));
    } else if (challenge != null && frame.kind() == Frame.Kind.WELCOME) {
      byte[][] signed = {requireNonNull(challenge), ownNonce, NOTHING};
      if (!secret.verify(frame.field(1), Invitation.COORDINATOR_ROLE, 0, rank, signed)) {
        throw new ProtocolException("the listener has another secret");
      }
      onWelcome.accept(from);
    } else {
      throw frame.unexpected();
    }
  }

  @Override
  public void lost(Connection ended, IOException cause) {
    onLoss.run();
  }
}

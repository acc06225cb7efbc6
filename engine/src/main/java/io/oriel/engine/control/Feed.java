package io.oriel.engine.control;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.JobSecret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Takes the results of gathers from the {@link Relay} of this rank's parent, and turns to rank 0
 * for good if that breaks or lags. On the loop's thread.
 */
final class Feed implements Connection.Handler {
  private static final byte[] NOTHING = {};
  private static final int MOST_BEATS_BEHIND = 2;

  private final Loop loop;
  private final Member self;
  private final byte[] ownNonce = JobSecret.randomBytes(Invitation.NONCE_BYTES);
  private @Nullable Connection connection;
  private byte @Nullable [] challenge;
  private boolean welcomed;
  private boolean direct;
  private int beatsBehind;

  Feed(Loop loop, Member self) {
    this.loop = loop;
    this.self = self;
    direct = Relay.parentOf(self.rank()) == 0;
  }

  boolean isDirect() {
    return direct;
  }

  void dial(Frame announcement) throws IOException {
    int port = announcement.number();
    if (port < 1 || port > Character.MAX_VALUE || connection != null) {
      throw announcement.unexpected();
    }
    InetSocketAddress parent =
        new InetSocketAddress(InetAddress.getByAddress(announcement.field(0)), port);
    if (direct) {
      return;
    }
    SocketChannel channel = null;
    try {
      channel = SocketChannel.open(Rendezvous.family(parent));
      channel.configureBlocking(false);
      channel.connect(parent);
      connection = new Connection(loop, channel, this);
    } catch (IOException | UnsupportedOperationException e) {
      if (channel != null) {
        Loop.discard(channel);
      }
      turnToRankZero();
    }
  }

  /** Rank 0's heartbeat says whether it has sent a result that has not come here. */
  void noteBeat(boolean behind) {
    beatsBehind = behind ? beatsBehind + 1 : 0;
    if (beatsBehind == MOST_BEATS_BEHIND) {
      turnToRankZero();
    }
  }

  @Override
  public void received(Connection from, Frame frame) throws IOException {
    JobSecret secret = self.secret();
    int rank = self.rank();
    if (welcomed && frame.kind() == Frame.Kind.GATHER) {
      beatsBehind = 0;
      self.gathered(frame);
    } else if (challenge == null && frame.kind() == Frame.Kind.CHALLENGE) {
      challenge = frame.field(0);
      byte[][] signed = {challenge, ownNonce, NOTHING, NOTHING};
      byte[] proof = secret.proof(Invitation.MEMBER_ROLE, rank, 0, signed);
      from.send(Frame.of(Frame.Kind.HELLO, rank, ownNonce, NOTHING, NOTHING, proof));
    } else if (challenge != null && frame.kind() == Frame.Kind.WELCOME) {
      byte[][] signed = {requireNonNull(challenge), ownNonce, NOTHING};
      if (!secret.verify(frame.field(1), Invitation.COORDINATOR_ROLE, 0, rank, signed)) {
        throw new ProtocolException("the relay has another secret");
      }
      welcomed = true;
      from.trust(this);
    } else {
      throw frame.unexpected();
    }
  }

  @Override
  public void lost(Connection ended, IOException cause) {
    turnToRankZero();
  }

  private void turnToRankZero() {
    if (connection != null) {
      connection.close();
    }
    if (!direct) {
      direct = true;
      self.askDirectly();
    }
  }
}

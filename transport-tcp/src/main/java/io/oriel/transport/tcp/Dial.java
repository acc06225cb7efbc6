package io.oriel.transport.tcp;

import io.oriel.spi.JobSecret;
import io.oriel.transport.tcp.Sockets.Interest;
import io.oriel.transport.tcp.Sockets.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The handshake of the rank that connects. */
final class Dial extends Handshake {
  private final Connector connector;
  private final TcpLink link;
  private boolean connected;
  private byte @Nullable [] challenge;

  Dial(Connector connector, TcpLink link, Wire wire) throws IOException {
    super(connector, wire, Interest.CONNECT);
    this.connector = connector;
    this.link = link;
  }

  TcpLink link() {
    return link;
  }

  boolean isConnected() {
    return connected;
  }

  @Override
  void advance() throws IOException {
    if (!connected) {
      connected = wire.finishConnect();
      if (connected) {
        watch.expect(Interest.READ);
      }
    } else if (challenge == null) {
      Optional<ByteBuffer> message = receive(NONCE_BYTES);
      if (message.isPresent()) {
        challenge = take(message.get(), NONCE_BYTES);
        sayHello(challenge);
      }
    } else {
      Optional<ByteBuffer> message = receive(VERDICT_BYTES);
      if (message.isPresent()) {
        hearVerdict(message.get(), challenge);
      }
    }
  }

  @Override
  void broke(IOException cause) {
    connector.dialBroke(this, cause);
  }

  private void sayHello(byte[] theirs) throws IOException {
    byte[] proof = context.secret().proof(DIAL_ROLE, context.rank(), link.peer(), theirs, ownNonce);
    send(ByteBuffer.allocate(HELLO_BYTES).putInt(context.rank()).put(ownNonce).put(proof).array());
  }

  private void hearVerdict(ByteBuffer message, byte[] theirs) {
    byte[] verdict = take(message, 1);
    byte[] proof = take(message, JobSecret.PROOF_BYTES);
    boolean genuine =
        context
            .secret()
            .verify(proof, ANSWER_ROLE, link.peer(), context.rank(), theirs, ownNonce, verdict);
    connector.dialAnswered(this, genuine ? verdict[0] : DENIED);
  }
}

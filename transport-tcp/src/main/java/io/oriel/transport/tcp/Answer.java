package io.oriel.transport.tcp;

import io.oriel.spi.JobSecret;
import io.oriel.transport.tcp.Sockets.Interest;
import io.oriel.transport.tcp.Sockets.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** The handshake of the rank that listens. Whatever goes wrong, it only drops the connection. */
final class Answer extends Handshake {
  private final Connector connector;
  private boolean challenged;

  Answer(Connector connector, Wire wire) throws IOException {
    super(connector, wire, Interest.READ);
    this.connector = connector;
  }

  @Override
  void advance() throws IOException {
    if (!challenged) {
      challenged = true;
      send(ownNonce);
      return;
    }
    Optional<ByteBuffer> hello = receive(HELLO_BYTES);
    if (hello.isPresent()) {
      hear(hello.get());
    }
  }

  @Override
  void broke(IOException cause) {
    connector.forget(this);
  }

  private void hear(ByteBuffer hello) throws IOException {
    int peer = hello.getInt();
    byte[] theirs = take(hello, NONCE_BYTES);
    byte[] proof = take(hello, JobSecret.PROOF_BYTES);
    JobSecret secret = context.secret();
    int rank = context.rank();
    boolean genuine =
        peer >= 0
            && peer < context.size()
            && peer != rank
            && secret.verify(proof, DIAL_ROLE, peer, rank, ownNonce, theirs);
    byte verdict = genuine ? connector.verdictOn(peer) : DENIED;
    ByteBuffer reply = ByteBuffer.allocate(VERDICT_BYTES).put(verdict);
    if (genuine) {
      reply.put(secret.proof(ANSWER_ROLE, rank, peer, ownNonce, theirs, new byte[] {verdict}));
    }
    send(reply.array());
    connector.forget(this);
    if (verdict == ACCEPTED) {
      connector.accepted(peer, this);
    } else {
      watch.close();
    }
  }
}

package io.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.oriel.spi.JobSecret;
import io.oriel.spi.TransportContext;
import io.oriel.transport.tcp.Sockets.Interest;
import io.oriel.transport.tcp.Sockets.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/**
 * A connection until both ends have proved the job's secret. There are three messages, each of a
 * fixed size, so that no byte meant for the engine is read here and a stranger is given no proof:
 *
 * <ol>
 *   <li>the challenge, from the listener: a nonce;
 *   <li>the hello, from the dialler: its rank, a nonce and a proof;
 *   <li>the verdict, from the listener: one byte, and a proof that covers it.
 * </ol>
 */
abstract class Handshake {
  static final int NONCE_BYTES = 32;
  static final int HELLO_BYTES = Integer.BYTES + NONCE_BYTES + JobSecret.PROOF_BYTES;
  static final int VERDICT_BYTES = 1 + JobSecret.PROOF_BYTES;
  static final String DIAL_ROLE = "tcp dial";
  static final String ANSWER_ROLE = "tcp answer";

  /** This connection is the pair's link. */
  static final byte ACCEPTED = 1;

  /** Both ranks dialled, and the other connection is the link. */
  static final byte CROSSED = 2;

  /** The proof was wrong. */
  static final byte DENIED = 3;

  final TransportContext context;
  final Wire wire;
  final Readiness.Watch watch;
  final byte[] ownNonce = JobSecret.randomBytes(NONCE_BYTES);

  private final long startNanos = System.nanoTime();
  private final MemorySegment scratch;
  private final byte[] incoming = new byte[HELLO_BYTES];
  private int received;

  Handshake(Connector connector, Wire wire, Interest interest) throws IOException {
    this.context = connector.context();
    this.scratch = connector.scratch();
    this.wire = wire;
    this.watch = connector.readiness().watch(wire, interest, this::ready);
  }

  /** Goes as far as the bytes that have arrived allow. */
  abstract void advance() throws IOException;

  /** The connection broke, and has been closed. */
  abstract void broke(IOException cause);

  final void ready() {
    try {
      advance();
    } catch (IOException e) {
      watch.close();
      broke(e);
    }
  }

  final boolean isOlderThan(Duration age) {
    return System.nanoTime() - startNanos > age.toNanos();
  }

  /** Returns the next message once all of it has arrived. */
  final Optional<ByteBuffer> receive(int length) throws IOException {
    int count = wire.read(scratch, 0, length - received);
    if (count < 0) {
      throw new EOFException("the connection was closed during the handshake");
    }
    MemorySegment.copy(scratch, JAVA_BYTE, 0, incoming, received, count);
    received += count;
    if (received < length) {
      return Optional.empty();
    }
    received = 0;
    return Optional.of(ByteBuffer.wrap(incoming, 0, length));
  }

  /** A new socket always has room for these few bytes. */
  final void send(byte[] message) throws IOException {
    MemorySegment.copy(message, 0, scratch, JAVA_BYTE, 0, message.length);
    if (wire.write(scratch, 0, message.length, scratch, 0, 0) < message.length) {
      throw new IOException("the socket took only part of the handshake");
    }
  }

  static byte[] take(ByteBuffer message, int length) {
    byte[] field = new byte[length];
    message.get(field);
    return field;
  }
}

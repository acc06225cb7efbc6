package io.oriel.transport.tcp;

import io.oriel.spi.Link;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/**
 * TLS over a {@link TcpLink}. Unlike that, it holds bytes in both directions, so it asks its
 * transport for polls until they have moved on.
 */
final class TlsLink implements Link {
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  /** Room to answer a key update while the socket is full. */
  private static final int MOST_UNSENT_RECORDS = 3;

  private final TlsTransport transport;
  private final TcpLink below;
  private final SSLEngine engine;
  private final int recordBytes;

  // Each holds its bytes between its position and its limit.
  private final ByteBuffer received;
  private final ByteBuffer decrypted;
  private ByteBuffer unsent;

  private boolean secure;

  /** What was received ends within a record, so only the socket can bring more to read. */
  private boolean starved = true;

  TlsLink(TlsTransport transport, TcpLink below, SSLEngine engine) {
    this.transport = transport;
    this.below = below;
    this.engine = engine;
    recordBytes = engine.getSession().getPacketBufferSize();
    received = ByteBuffer.allocateDirect(recordBytes).flip();
    unsent = ByteBuffer.allocateDirect(recordBytes).flip();
    decrypted = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize()).flip();
    try {
      engine.beginHandshake();
    } catch (SSLException e) {
      fail(e);
    }
  }

  @Override
  public int write(
      MemorySegment head,
      long headOffset,
      int headLength,
      MemorySegment body,
      long bodyOffset,
      int bodyLength) {
    advance();
    if (!secure || below.isBroken() || unsent.hasRemaining()) {
      return 0;
    }
    ByteBuffer first = view(head, headOffset, headLength);
    ByteBuffer second = view(body, bodyOffset, bodyLength);
    try {
      while ((first.hasRemaining() || second.hasRemaining()) && flush()) {
        wrap(first, second);
      }
      flush();
    } catch (SSLException e) {
      fail(e);
    }
    transport.attend(this);
    return first.position() + second.position();
  }

  @Override
  public int read(MemorySegment destination, long offset, int length) {
    advance();
    if (!secure || below.isBroken()) {
      return 0;
    }
    ByteBuffer to = view(destination, offset, length);
    try {
      while (to.hasRemaining() && (decrypted.hasRemaining() || unwrap())) {
        int count = Math.min(to.remaining(), decrypted.remaining());
        to.put(decrypted.array(), decrypted.position(), count);
        decrypted.position(decrypted.position() + count);
      }
      flush();
    } catch (SSLException e) {
      fail(e);
    }
    transport.attend(this);
    return to.position();
  }

  int peer() {
    return below.peer();
  }

  /** Whether a read may find bytes that the socket no longer shows. */
  boolean holdsInput() {
    return secure && !below.isBroken() && (decrypted.hasRemaining() || !starved);
  }

  boolean needsPolls() {
    return !below.isBroken() && (holdsInput() || unsent.hasRemaining());
  }

  /** Sends what is held back, and takes the handshake as far as it will go. */
  void advance() {
    if (below.isBroken()) {
      return;
    }
    if (!below.isSettled()) {
      below.connect();
      return;
    }
    if (unsent.hasRemaining() && flush()) {
      transport.gotRoom();
    }
    if (secure) {
      return;
    }
    try {
      boolean moving = true;
      while (moving && !secure) {
        moving = shakeHands();
      }
      flush();
    } catch (SSLException e) {
      fail(e);
    }
    transport.attend(this);
  }

  private boolean shakeHands() throws SSLException {
    switch (engine.getHandshakeStatus()) {
      case NEED_TASK -> engine.getDelegatedTask().run();
      case NEED_WRAP -> {
        if (!flush()) {
          return false;
        }
        wrap();
      }
      case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> {
        return flush() && unwrap();
      }
      case FINISHED, NOT_HANDSHAKING -> {
        secure = true;
        transport.gotRoom();
      }
    }
    return true;
  }

  private void wrap(ByteBuffer... sources) throws SSLException {
    if (unsent.capacity() - unsent.remaining() < recordBytes) {
      if (unsent.capacity() >= MOST_UNSENT_RECORDS * recordBytes) {
        throw new SSLException("it asks for new keys but does not read them");
      }
      unsent = ByteBuffer.allocateDirect(MOST_UNSENT_RECORDS * recordBytes).put(unsent).flip();
    }
    try {
      requireOk(engine.wrap(sources, unsent.compact()));
    } finally {
      unsent.flip();
    }
  }

  /** Takes in one record, and returns whether there was one. Nothing decrypted is waiting. */
  private boolean unwrap() throws SSLException {
    while (secure && engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
      wrap();
    }
    while (!starved || receive()) {
      SSLEngineResult result = engine.unwrap(received, decrypted.clear());
      decrypted.flip();
      if (result.getStatus() != SSLEngineResult.Status.BUFFER_UNDERFLOW) {
        requireOk(result);
        if (secure && result.bytesConsumed() == 0) {
          throw new SSLException("it began a second handshake");
        }
        starved = !received.hasRemaining();
        return true;
      }
      starved = true;
    }
    return false;
  }

  private boolean receive() {
    received.compact();
    int count = below.read(MemorySegment.ofBuffer(received), 0, received.remaining());
    received.position(received.position() + count).flip();
    starved = count == 0;
    return !starved;
  }

  /** Returns whether all has been sent. */
  private boolean flush() {
    if (unsent.hasRemaining()) {
      MemorySegment bytes = MemorySegment.ofBuffer(unsent);
      unsent.position(unsent.position() + below.write(bytes, 0, unsent.remaining(), bytes, 0, 0));
    }
    return !unsent.hasRemaining();
  }

  private void fail(SSLException cause) {
    below.lose("failed TLS's checks: " + cause.getMessage());
  }

  private static void requireOk(SSLEngineResult result) throws SSLException {
    if (result.getStatus() != SSLEngineResult.Status.OK) {
      throw new SSLException("a record ended in " + result.getStatus());
    }
  }

  private static ByteBuffer view(MemorySegment memory, long offset, int length) {
    return length == 0 ? NOTHING : memory.asSlice(offset, length).asByteBuffer();
  }
}

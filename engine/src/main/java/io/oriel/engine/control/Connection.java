package io.oriel.engine.control;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Frames over a socket that never blocks, on the loop's thread. Collectives go in lock step, so the
 * frames that wait for a slow reader are at most one result, one heartbeat and a few notices.
 */
final class Connection {
  interface Handler {
    /** Throwing ends the connection. */
    void received(Connection from, Frame frame) throws IOException;

    /** The connection ended other than by {@link Connection#close}. */
    void lost(Connection connection, IOException cause);
  }

  /** A longer frame gets memory only as its bytes arrive, whatever length it claims. */
  private static final int FIRST_BODY_BYTES = 64 << 10;

  private final SocketChannel channel;
  private final SelectionKey key;
  private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
  private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
  private @Nullable ByteBuffer body;
  private Handler handler;
  private int maxFrameBytes = Frame.MAX_HANDSHAKE_BYTES;

  /** Takes a channel that is connected or connecting. */
  Connection(Loop loop, SocketChannel channel, Handler handler) throws IOException {
    this.channel = channel;
    this.handler = handler;
    if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }
    int interest = channel.isConnected() ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT;
    key = loop.register(channel, interest, this::ready);
  }

  /** Returns before the other end has answered. */
  static Connection dial(Loop loop, SocketAddress address, Handler handler) throws IOException {
    SocketChannel channel = SocketChannel.open(Rendezvous.family(address));
    try {
      channel.configureBlocking(false);
      channel.connect(address);
      // A socket given the port that it dials connects to itself, and keeps the listener out.
      if (address.equals(channel.getLocalAddress())) {
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        throw new IOException("nothing listens there");
      }
      return new Connection(loop, channel, handler);
    } catch (IOException | RuntimeException e) {
      Loop.discard(channel);
      throw e;
    }
  }

  /** The other end has proved the secret: lifts the size limit and hands over to a new handler. */
  void trust(Handler next) {
    handler = next;
    maxFrameBytes = Frame.MAX_BYTES;
  }

  InetAddress localHost() throws IOException {
    return Rendezvous.host(channel.getLocalAddress());
  }

  boolean isBehind() {
    return !unsent.isEmpty();
  }

  void send(Frame frame) {
    boolean showsLife = frame.kind() == Frame.Kind.ALIVE || frame.kind() == Frame.Kind.PING;
    if (!showsLife || !isBehind()) {
      send(frame.encode());
    }
  }

  void send(ByteBuffer encoded) {
    if (channel.isOpen()) {
      unsent.add(encoded.duplicate());
      flush();
    }
  }

  void close() {
    unsent.clear();
    Loop.discard(channel);
  }

  private void ready() {
    try {
      if (channel.finishConnect()) {
        flush();
        receive();
      }
    } catch (IOException e) {
      close();
      handler.lost(this, e);
    }
  }

  private void flush() {
    try {
      while (!unsent.isEmpty()) {
        channel.write(unsent.element());
        if (unsent.element().hasRemaining()) {
          break;
        }
        unsent.remove();
      }
    } catch (IOException e) {
      // Reading reports the loss, after whatever the other end said last.
      unsent.clear();
    }
    key.interestOps(SelectionKey.OP_READ | (unsent.isEmpty() ? 0 : SelectionKey.OP_WRITE));
  }

  private void receive() throws IOException {
    while (channel.isOpen() && fill(length)) {
      int bytes = length.getInt(0);
      if (body == null) {
        if (bytes < 0 || bytes > maxFrameBytes) {
          throw new ProtocolException("not an Oriel control message");
        }
        body = ByteBuffer.allocate(Math.min(bytes, FIRST_BODY_BYTES));
      }
      if (!fill(body)) {
        return;
      }
      if (body.capacity() < bytes) {
        body = ByteBuffer.allocate(Math.min(bytes, 2 * body.capacity())).put(body.flip());
        continue;
      }
      Frame frame = Frame.decode(body.flip());
      body = null;
      length.clear();
      handler.received(this, frame);
    }
  }

  private boolean fill(ByteBuffer buffer) throws IOException {
    if (buffer.hasRemaining() && channel.read(buffer) < 0) {
      throw new EOFException("the connection was closed");
    }
    return !buffer.hasRemaining();
  }
}

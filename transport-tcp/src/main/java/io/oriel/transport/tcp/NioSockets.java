package io.oriel.transport.tcp;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoEvent;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.nio.NioIoOps;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** The JDK's sockets. Bytes pass through one buffer, since viewing a segment as one allocates. */
final class NioSockets implements Sockets {
  private static final int STAGING_BYTES = 128 << 10;

  private final ByteBuffer staging = ByteBuffer.allocateDirect(STAGING_BYTES);
  private final MemorySegment staged = MemorySegment.ofBuffer(staging);
  private final Patience patience;

  NioSockets(Patience patience) {
    this.patience = patience;
  }

  @Override
  public Listener listen(InetAddress address) throws IOException {
    ServerSocketChannel channel = ServerSocketChannel.open(family(address));
    try {
      channel.bind(new InetSocketAddress(address, 0), BACKLOG).configureBlocking(false);
      return new NioListener(channel);
    } catch (IOException e) {
      Sockets.discard(channel);
      throw e;
    }
  }

  @Override
  public Wire dial(InetSocketAddress address) throws IOException {
    SocketChannel channel = SocketChannel.open(family(address.getAddress()));
    Wire wire = wire(channel);
    try {
      channel.connect(address);
      return wire;
    } catch (IOException e) {
      wire.close();
      throw e;
    }
  }

  @Override
  public IoHandlerFactory handlers() {
    return NioIoHandler.newFactory();
  }

  @Override
  public IoOps ops(Interest interest) {
    return switch (interest) {
      case NOTHING -> NioIoOps.NONE;
      case ACCEPT -> NioIoOps.ACCEPT;
      // A socket that connected at once is only ever reported as writable.
      case CONNECT -> NioIoOps.CONNECT.with(NioIoOps.WRITE);
      case READ -> NioIoOps.READ;
      case READ_AND_WRITE -> NioIoOps.READ_AND_WRITE;
    };
  }

  @Override
  public boolean isWritable(IoEvent event) {
    return ((NioIoEvent) event).ops().contains(NioIoOps.WRITE);
  }

  private static ProtocolFamily family(InetAddress address) {
    return address instanceof Inet6Address
        ? StandardProtocolFamily.INET6
        : StandardProtocolFamily.INET;
  }

  private Wire wire(SocketChannel channel) throws IOException {
    try {
      channel
          .setOption(StandardSocketOptions.TCP_NODELAY, true)
          .setOption(StandardSocketOptions.SO_KEEPALIVE, true)
          .setOption(ExtendedSocketOptions.TCP_KEEPIDLE, patience.idleSeconds())
          .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, patience.probeSeconds())
          .setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, Patience.PROBES)
          .configureBlocking(false);
      return new NioWire(channel);
    } catch (IOException e) {
      Sockets.discard(channel);
      throw e;
    }
  }

  private abstract static class NioSocket<C extends SelectableChannel> implements Selectable {
    final C channel;

    NioSocket(C channel) {
      this.channel = channel;
    }

    @Override
    public IoHandle handle(Consumer<IoEvent> onReady) {
      return new NioIoHandle() {
        @Override
        public SelectableChannel selectableChannel() {
          return channel;
        }

        @Override
        public void handle(IoRegistration registration, IoEvent event) {
          onReady.accept(event);
        }

        @Override
        public void close() {
          NioSocket.this.close();
        }
      };
    }

    @Override
    public void close() {
      Sockets.discard(channel);
    }
  }

  private final class NioListener extends NioSocket<ServerSocketChannel> implements Listener {
    NioListener(ServerSocketChannel channel) {
      super(channel);
    }

    @Override
    public int port() throws IOException {
      return ((InetSocketAddress) channel.getLocalAddress()).getPort();
    }

    @Override
    public @Nullable Wire accept() throws IOException {
      SocketChannel accepted = channel.accept();
      return accepted == null ? null : wire(accepted);
    }
  }

  private final class NioWire extends NioSocket<SocketChannel> implements Wire {
    NioWire(SocketChannel channel) {
      super(channel);
    }

    @Override
    public boolean finishConnect() throws IOException {
      return channel.finishConnect();
    }

    /** Stops early only if the socket is full, as the caller will then wait for room. */
    @Override
    public int write(
        MemorySegment head,
        long headOffset,
        int headLength,
        MemorySegment body,
        long bodyOffset,
        int bodyLength)
        throws IOException {
      int taken = 0;
      do {
        int fromHead = Math.clamp(headLength - (long) taken, 0, STAGING_BYTES);
        int bodyTaken = Math.max(0, taken - headLength);
        int fromBody = Math.min(bodyLength - bodyTaken, STAGING_BYTES - fromHead);
        if (fromHead > 0) {
          MemorySegment.copy(head, headOffset + taken, staged, 0, fromHead);
        }
        if (fromBody > 0) {
          MemorySegment.copy(body, bodyOffset + bodyTaken, staged, fromHead, fromBody);
        }
        taken += channel.write(staging.clear().limit(fromHead + fromBody));
      } while (!staging.hasRemaining()
          && taken - headLength < bodyLength
          && taken < Integer.MAX_VALUE - STAGING_BYTES);
      return taken;
    }

    @Override
    public int read(MemorySegment destination, long offset, int length) throws IOException {
      int count = channel.read(staging.clear().limit(Math.min(length, STAGING_BYTES)));
      if (count > 0) {
        MemorySegment.copy(staged, 0, destination, offset, count);
      }
      return count;
    }
  }
}

package io.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.netty.channel.ChannelException;
import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.epoll.LinuxSocket;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Netty's native sockets: one system call per read or write, straight from the caller's memory. */
final class EpollSockets implements Sockets {
  private static final int EVENTS_PER_POLL = 256;
  private static final EpollIoOps READ_AND_WRITE = EpollIoOps.EPOLLIN.with(EpollIoOps.EPOLLOUT);

  /** What Netty's accept writes: a length, an IPv6 address, its scope, and a port. */
  private static final int PEER_ADDRESS_BYTES = 26;

  // From Linux's headers; Netty's setters for these are not public.
  private static final int IPPROTO_TCP = 6;
  private static final int TCP_KEEPIDLE = 4;
  private static final int TCP_KEEPINTVL = 5;
  private static final int TCP_USER_TIMEOUT = 18;

  /** Two {@code struct iovec}, each an address and a length. */
  private final MemorySegment vectors = Arena.ofAuto().allocate(JAVA_LONG, 4);

  private final Patience patience;

  EpollSockets(Patience patience) {
    this.patience = patience;
  }

  @Override
  public Listener listen(InetAddress address) throws IOException {
    Socket socket = newSocket(address);
    try {
      socket.bind(new InetSocketAddress(address, 0));
      socket.listen(BACKLOG);
      return new NativeSocket(socket);
    } catch (IOException e) {
      Sockets.discard(socket::close);
      throw e;
    }
  }

  @Override
  public Wire dial(InetSocketAddress address) throws IOException {
    Socket socket = newSocket(address.getAddress());
    try {
      socket.connect(address);
      return new NativeSocket(socket);
    } catch (IOException e) {
      Sockets.discard(socket::close);
      throw e;
    }
  }

  @Override
  public IoHandlerFactory handlers() {
    return EpollIoHandler.newFactory(EVENTS_PER_POLL, DefaultSelectStrategyFactory.INSTANCE);
  }

  @Override
  public IoOps ops(Interest interest) {
    return switch (interest) {
      case NOTHING -> EpollIoOps.EPOLLERR;
      case ACCEPT, READ -> EpollIoOps.EPOLLIN;
      case CONNECT -> EpollIoOps.EPOLLOUT;
      case READ_AND_WRITE -> READ_AND_WRITE;
    };
  }

  @Override
  public boolean isWritable(IoEvent event) {
    return ((EpollIoEvent) event).ops().contains(EpollIoOps.EPOLLOUT);
  }

  /** Accepted sockets inherit the listener's options. */
  private Socket newSocket(InetAddress address) throws IOException {
    try {
      Socket socket = LinuxSocket.newSocketStream(address instanceof Inet6Address);
      socket.setTcpNoDelay(true);
      socket.setKeepAlive(true);
      socket.setIntOpt(IPPROTO_TCP, TCP_KEEPIDLE, patience.idleSeconds());
      socket.setIntOpt(IPPROTO_TCP, TCP_KEEPINTVL, patience.probeSeconds());
      socket.setIntOpt(IPPROTO_TCP, TCP_USER_TIMEOUT, (int) patience.limit().toMillis());
      return socket;
    } catch (ChannelException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** The kernel knows nothing of a segment's bounds, so they are checked here. */
  private static long addressOf(MemorySegment segment, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, segment.byteSize());
    return segment.address() + offset;
  }

  private final class NativeSocket implements Listener, Wire {
    private final Socket socket;

    NativeSocket(Socket socket) {
      this.socket = socket;
    }

    @Override
    public int port() {
      return socket.localAddress().getPort();
    }

    @Override
    public @Nullable Wire accept() throws IOException {
      int descriptor = socket.accept(new byte[PEER_ADDRESS_BYTES]);
      return descriptor < 0 ? null : new NativeSocket(new Socket(descriptor));
    }

    @Override
    public boolean finishConnect() throws IOException {
      return socket.finishConnect();
    }

    @Override
    public int write(
        MemorySegment head,
        long headOffset,
        int headLength,
        MemorySegment body,
        long bodyOffset,
        int bodyLength)
        throws IOException {
      if (bodyLength == 0) {
        return socket.sendAddress(addressOf(head, headOffset, headLength), 0, headLength);
      }
      if (headLength == 0) {
        return socket.sendAddress(addressOf(body, bodyOffset, bodyLength), 0, bodyLength);
      }
      vectors.setAtIndex(JAVA_LONG, 0, addressOf(head, headOffset, headLength));
      vectors.setAtIndex(JAVA_LONG, 1, headLength);
      vectors.setAtIndex(JAVA_LONG, 2, addressOf(body, bodyOffset, bodyLength));
      vectors.setAtIndex(JAVA_LONG, 3, bodyLength);
      return (int) socket.writevAddresses(vectors.address(), 2);
    }

    @Override
    public int read(MemorySegment destination, long offset, int length) throws IOException {
      return socket.recvAddress(addressOf(destination, offset, length), 0, length);
    }

    @Override
    public IoHandle handle(Consumer<IoEvent> onReady) {
      return new EpollIoHandle() {
        @Override
        public FileDescriptor fd() {
          return socket;
        }

        @Override
        public void handle(IoRegistration registration, IoEvent event) {
          onReady.accept(event);
        }

        @Override
        public void close() {
          NativeSocket.this.close();
        }
      };
    }

    @Override
    public void close() {
      Sockets.discard(socket::close);
    }
  }
}

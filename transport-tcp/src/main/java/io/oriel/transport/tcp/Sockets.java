package io.oriel.transport.tcp;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.oriel.spi.Link;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One transport's non-blocking sockets, of one kind. Used under the engine's lock. */
interface Sockets {
  int BACKLOG = 4096;

  /** What a socket is watched for. */
  enum Interest {
    NOTHING,
    ACCEPT,
    CONNECT,
    READ,
    READ_AND_WRITE
  }

  /** Anything that an I/O handler can watch. */
  interface Selectable {
    IoHandle handle(Consumer<IoEvent> onReady);

    void close();
  }

  /** A listening socket. */
  interface Listener extends Selectable {
    int port() throws IOException;

    /** Returns null if nobody is waiting. */
    @Nullable Wire accept() throws IOException;
  }

  /** A connection. Its reads and writes are those of {@link Link}, but throw when it breaks. */
  interface Wire extends Selectable {
    boolean finishConnect() throws IOException;

    int write(
        MemorySegment head,
        long headOffset,
        int headLength,
        MemorySegment body,
        long bodyOffset,
        int bodyLength)
        throws IOException;

    /** Returns -1 at the end of the stream. */
    int read(MemorySegment destination, long offset, int length) throws IOException;
  }

  /** Listens on a free port of exactly this address. */
  Listener listen(InetAddress address) throws IOException;

  Wire dial(InetSocketAddress address) throws IOException;

  IoHandlerFactory handlers();

  IoOps ops(Interest interest);

  boolean isWritable(IoEvent event);

  static void discard(Closeable socket) {
    try {
      socket.close();
    } catch (IOException _) {
      // The descriptor is released all the same.
    }
  }
}

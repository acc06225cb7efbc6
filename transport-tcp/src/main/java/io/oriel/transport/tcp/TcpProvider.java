package io.oriel.transport.tcp;

import io.netty.channel.epoll.Epoll;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.TransportProvider;
import io.oriel.spi.UnavailableException;

/** The transport that works everywhere: native epoll on Linux, and NIO elsewhere. */
public final class TcpProvider implements TransportProvider {
  @Override
  public String name() {
    return "tcp";
  }

  @Override
  public Transport open(TransportContext context) throws UnavailableException {
    return TcpTransport.open(context, Epoll.isAvailable() ? new EpollSockets() : new NioSockets());
  }
}

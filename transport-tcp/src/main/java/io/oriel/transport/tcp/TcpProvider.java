package io.oriel.transport.tcp;

import io.netty.channel.epoll.Epoll;
import io.oriel.spi.Safeguards;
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
    Patience patience = Patience.of(context.settings());
    Sockets sockets = Epoll.isAvailable() ? new EpollSockets(patience) : new NioSockets(patience);
    return Safeguards.tls(context.settings())
        ? TlsTransport.open(context, sockets)
        : TcpTransport.open(context, sockets);
  }
}

package io.oriel.transport.tcp;

import io.netty.channel.ChannelException;
import io.oriel.spi.Statistic;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One rank's TCP links. */
final class TcpTransport implements Transport {
  /**
   * With this few connections, reading each is cheaper than asking which to read. The listener is
   * then looked at only now and again.
   */
  private static final int FEW_CONNECTIONS = 2;

  private static final long LISTENER_INTERVAL_NANOS = 100_000;

  private final TransportContext context;
  private final Readiness readiness;
  private final Connector connector;
  private final byte[] address;
  private final @Nullable TcpLink[] links;
  private final List<TcpLink> connected = new ArrayList<>();
  private final int[] readablePeers;
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicLong stalls = new AtomicLong();
  private IntConsumer onConnected = _ -> {};
  private int readableCount;
  private long lastScanNanos = System.nanoTime();
  private boolean newlyConnected;
  private boolean closed;

  private TcpTransport(TransportContext context, Sockets sockets) throws IOException {
    this.context = context;
    links = new TcpLink[context.size()];
    readablePeers = new int[context.size()];
    readiness = new Readiness(sockets);
    try {
      connector = new Connector(context, sockets, readiness, this::link);
      address = Connector.encode(context.address(), connector.port());
    } catch (IOException e) {
      readiness.close();
      throw e;
    }
  }

  static TcpTransport open(TransportContext context, Sockets sockets) throws UnavailableException {
    try {
      return new TcpTransport(context, sockets);
    } catch (IOException | ChannelException e) {
      throw new UnavailableException(
          "cannot listen on %s (%s); check that this host has the address, and ulimit -n"
              .formatted(context.address().getHostAddress(), e.getMessage()),
          e);
    }
  }

  @Override
  public byte[] address() {
    return address.clone();
  }

  @Override
  public void start(List<byte[]> addresses) {
    connector.start(addresses);
  }

  @Override
  public TcpLink link(int peer) {
    TcpLink link = links[peer];
    if (link == null) {
      link = new TcpLink(this, peer);
      links[peer] = link;
    }
    return link;
  }

  @Override
  public boolean poll(IntConsumer readable) {
    if (connected.size() > FEW_CONNECTIONS
        || connector.isBusy()
        || System.nanoTime() - lastScanNanos > LISTENER_INTERVAL_NANOS) {
      scan();
    } else {
      readableCount = 0;
      for (int i = 0; i < connected.size(); i++) {
        noteReadable(connected.get(i).peer());
      }
    }
    for (int i = 0; i < readableCount; i++) {
      readable.accept(readablePeers[i]);
    }
    boolean result = newlyConnected;
    newlyConnected = false;
    return result;
  }

  @Override
  public boolean arm() {
    scan();
    if (readableCount > 0 || newlyConnected) {
      return false;
    }
    try {
      readiness.arm(connector.isBusy());
    } catch (IOException e) {
      context.failures().rankFailed(context.rank(), "its TCP transport " + e.getMessage());
    }
    return true;
  }

  @Override
  public void await() {
    readiness.await();
  }

  @Override
  public void wakeup() {
    readiness.wakeup();
  }

  @Override
  public List<Statistic> statistics() {
    return List.of(
        new Statistic(
            "tcp.connections", "Open connections to peers", Map.of(), false, connections::get),
        new Statistic(
            "transport.stalls",
            "Times that a transport had no room for more work",
            Map.of("transport", "tcp"),
            true,
            stalls::get));
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      readiness.close();
      connections.set(0);
    }
  }

  int rank() {
    return context.rank();
  }

  void onConnected(IntConsumer action) {
    onConnected = action;
  }

  void wakeupIfArmed() {
    readiness.wakeupIfArmed();
  }

  void dial(TcpLink link) {
    connector.dial(link);
  }

  void noteReadable(int peer) {
    readablePeers[readableCount++] = peer;
  }

  void countStall() {
    stalls.incrementAndGet();
  }

  void established(TcpLink link) {
    connected.add(link);
    connections.set(connected.size());
    newlyConnected = true;
    onConnected.accept(link.peer());
    readiness.wakeupIfArmed();
  }

  void failed(TcpLink link, String reason) {
    connected.remove(link);
    connections.set(connected.size());
    context.failures().rankFailed(link.peer(), reason);
    readiness.wakeupIfArmed();
  }

  private void scan() {
    lastScanNanos = System.nanoTime();
    readableCount = 0;
    readiness.poll();
    if (connector.isBusy()) {
      connector.expire();
    }
  }
}

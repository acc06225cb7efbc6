package io.oriel.engine.local;

import static java.util.Objects.requireNonNull;

import io.oriel.engine.wire.Pipe;
import io.oriel.spi.Link;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.TransportProvider;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;

/** The transport "local": pipes between the ranks of one job in one JVM. */
public final class LocalNetwork implements TransportProvider {
  public static final String NAME = "local";

  private final Map<Integer, Station> stations = new ConcurrentHashMap<>();

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Transport open(TransportContext context) {
    Station station = new Station(context.rank());
    stations.put(context.rank(), station);
    return station;
  }

  private record Inbound(int peer, Pipe pipe) {}

  private final class Station implements Transport {
    private final int rank;
    private final Map<Integer, Pipe> pipesFrom = new ConcurrentHashMap<>();
    private final List<Inbound> inbound = new CopyOnWriteArrayList<>();
    private final Semaphore doorbell = new Semaphore(0);

    /** Set before the last look for work; a peer reads it after changing a pipe. */
    private volatile boolean armed;

    /** A peer has read from a pipe that refused this rank's bytes. */
    private volatile boolean gotRoom;

    Station(int rank) {
      this.rank = rank;
    }

    @Override
    public byte[] address() {
      return new byte[0];
    }

    @Override
    public void start(List<byte[]> addresses) throws UnavailableException {
      if (stations.size() < addresses.size()) {
        throw new UnavailableException("it serves only ranks that are threads of one JVM");
      }
    }

    @Override
    public Link link(int peer) {
      Station other = requireNonNull(stations.get(peer));
      return new PipePair(other, other.pipeFrom(rank), pipeFrom(peer));
    }

    @Override
    public boolean poll(IntConsumer readable) {

      for (int i = 0; i < inbound.size(); i++) {
        if (!inbound.get(i).pipe.isEmpty()) {
          readable.accept(inbound.get(i).peer);
        }
      }
      return false;
    }

    @Override
    public boolean arm() {
      armed = true;
      if (gotRoom) {
        gotRoom = false;
        return false;
      }
      return inbound.stream().allMatch(each -> each.pipe.isEmpty());
    }

    @Override
    public void await() {
      doorbell.acquireUninterruptibly();
      doorbell.drainPermits();
    }

    @Override
    public void wakeup() {
      doorbell.release();
    }

    @Override
    public void close() {}

    private Pipe pipeFrom(int peer) {
      return pipesFrom.computeIfAbsent(
          peer,
          _ -> {
            Pipe pipe = new Pipe();
            inbound.add(new Inbound(peer, pipe));
            return pipe;
          });
    }

    private void ring() {
      if (armed) {
        armed = false;
        doorbell.release();
      }
    }
  }

  private record PipePair(Station peer, Pipe outgoing, Pipe incoming) implements Link {
    @Override
    public int write(
        MemorySegment head,
        long headOffset,
        int headLength,
        MemorySegment body,
        long bodyOffset,
        int bodyLength) {
      int taken = outgoing.write(head, headOffset, headLength, body, bodyOffset, bodyLength);
      if (taken > 0) {
        peer.ring();
      }
      return taken;
    }

    @Override
    public int read(MemorySegment destination, long offset, int length) {
      int count = incoming.read(destination, offset, length);
      if (count > 0 && incoming.hasWaitingWriter()) {
        peer.gotRoom = true;
        peer.ring();
      }
      return count;
    }
  }
}

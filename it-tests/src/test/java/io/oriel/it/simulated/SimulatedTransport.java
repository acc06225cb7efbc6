package io.oriel.it.simulated;

import io.oriel.spi.Link;
import io.oriel.spi.RemoteMemory;
import io.oriel.spi.Statistic;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.Condition;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** One rank's end of the network. Its delayed work advances in poll, arm and await. */
final class SimulatedTransport implements Transport {
  private final SimulatedNetwork network;
  private final TransportContext context;
  private final boolean offersMemory;
  private final SimulatedMemory memory;
  private final Condition changed;
  private final Map<Integer, Pipe> inbound = new TreeMap<>();
  private final Map<Integer, Pipe> outbound = new TreeMap<>();
  private boolean started;
  private boolean closed;
  private boolean happenedSinceArm;
  private boolean roomSinceArm;
  private boolean progressedSincePoll;
  private boolean woken;

  SimulatedTransport(SimulatedNetwork network, TransportContext context, boolean offersMemory) {
    this.network = network;
    this.context = context;
    this.offersMemory = offersMemory;
    this.memory = new SimulatedMemory(network, this, context);
    this.changed = network.lock.newCondition();
  }

  @Override
  public byte[] address() {
    return new byte[] {(byte) context.rank()};
  }

  @Override
  public void start(List<byte[]> addresses) {
    network.acquire();
    try {
      network.require(!started, "start was called twice");
      network.require(addresses.size() == context.size(), "start needs one address per rank");
      started = true;
      for (int peer = 0; peer < context.size(); peer++) {
        network.require(addresses.get(peer)[0] == (byte) peer, "addresses are out of order");
      }
    } finally {
      network.lock.unlock();
    }
  }

  @Override
  public Link link(int peer) {
    network.require(peer != context.rank(), "a link to the rank itself");
    network.locked(() -> meet(peer).meet(context.rank()));
    return new Link() {
      @Override
      public int write(
          MemorySegment head,
          long headOffset,
          int headLength,
          MemorySegment body,
          long bodyOffset,
          int bodyLength) {
        MemorySegment first = part(head, headOffset, headLength);
        MemorySegment second = part(body, bodyOffset, bodyLength);
        return use(() -> outbound.get(peer).write(first, second));
      }

      @Override
      public int read(MemorySegment destination, long offset, int length) {
        return use(() -> inbound.get(peer).read(part(destination, offset, length)));
      }
    };
  }

  @Override
  public boolean poll(IntConsumer readable) {
    List<Integer> peers = new ArrayList<>();
    boolean progressed =
        use(
            () -> {
              network.polls++;
              advance();
              inbound.forEach(
                  (peer, pipe) -> {
                    if (pipe.seemsReadable()) {
                      peers.add(peer);
                    }
                  });
              boolean any = memory.storeResults() || progressedSincePoll;
              progressedSincePoll = false;
              return any;
            });
    memory.reportFault();
    peers.forEach(readable::accept);
    return progressed;
  }

  @Override
  public boolean arm() {
    return use(
        () -> {
          advance();
          boolean hasWork =
              roomSinceArm
                  || progressedSincePoll
                  || memory.needsPoll()
                  || inbound.values().stream().anyMatch(Pipe::isReadable);
          roomSinceArm = false;
          happenedSinceArm = false;
          return !hasWork;
        });
  }

  @Override
  public void await() {
    network.acquire();
    try {
      for (long due = advance(); !happenedSinceArm && !woken; due = advance()) {
        changed.awaitNanos(due - Weather.now());
      }
      woken = false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      network.lock.unlock();
    }
  }

  @Override
  public void wakeup() {
    network.acquire();
    try {
      woken = true;
      changed.signalAll();
    } finally {
      network.lock.unlock();
    }
  }

  @Override
  public Optional<RemoteMemory> remoteMemory() {
    return offersMemory ? Optional.of(memory) : Optional.empty();
  }

  @Override
  public List<Statistic> statistics() {
    return List.of(
        new Statistic(
            "simulated.registered.bytes",
            "Bytes open to peers",
            Map.of(),
            false,
            () -> network.locked(memory::registeredBytes)));
  }

  @Override
  public void close() {
    network.locked(() -> closed = true);
  }

  /** Runs one of the engine's calls under the network's lock. */
  <T> T use(Supplier<T> action) {
    return network.locked(
        () -> {
          network.require(started && !closed, "a call before start or after close");
          return action.get();
        });
  }

  boolean isClosed() {
    return closed;
  }

  SimulatedMemory memory() {
    return memory;
  }

  /** Makes a waiting progress thread look again at what is due, without returning. */
  void reschedule() {
    changed.signalAll();
  }

  void happened() {
    happenedSinceArm = true;
    changed.signalAll();
  }

  /** A link that refused work has room, which arm and await report but poll does not. */
  void roomMade() {
    roomSinceArm = true;
    happened();
  }

  /** A connection was made, or a queue that refused work has room: the next poll says so. */
  void progressed() {
    progressedSincePoll = true;
    happened();
  }

  /** Pipes are laid on first use, so a poll's cost follows the peers in use. Returns the peer. */
  private SimulatedTransport meet(int peer) {
    inbound.put(peer, network.pipe(peer, context.rank()));
    outbound.put(peer, network.pipe(context.rank(), peer));
    return network.transport(peer);
  }

  /** Does all that is due, and returns when more will be. */
  private long advance() {
    long now = Weather.now();
    long due = memory.advance(now);
    for (Pipe pipe : inbound.values()) {
      due = Math.min(due, pipe.advanceReceiver(now));
    }
    for (Pipe pipe : outbound.values()) {
      due = Math.min(due, pipe.advanceSender(now));
    }
    return due;
  }

  private MemorySegment part(MemorySegment segment, long offset, int length) {
    if (length == 0) {
      return MemorySegment.NULL;
    }
    network.require(segment.isNative(), "a heap segment was given to a link");
    return segment.asSlice(offset, length);
  }
}

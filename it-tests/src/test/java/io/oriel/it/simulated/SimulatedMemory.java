package io.oriel.it.simulated;

import io.oriel.spi.RemoteMemory;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** One rank's registrations, and its queues to every rank's. */
final class SimulatedMemory implements RemoteMemory {
  private final SimulatedNetwork network;
  private final SimulatedTransport transport;
  private final TransportContext context;
  private final Map<Integer, MemorySegment> registered = new HashMap<>();
  private final Map<Integer, SimulatedQueue> queues = new TreeMap<>();
  private final AtomicReference<String> fault = new AtomicReference<>();
  private int lastId;

  SimulatedMemory(
      SimulatedNetwork network, SimulatedTransport transport, TransportContext context) {
    this.network = network;
    this.transport = transport;
    this.context = context;
  }

  @Override
  public Registration register(MemorySegment memory, boolean writable) throws UnavailableException {
    network.require(memory.isNative(), "heap memory was registered");
    network.require(memory.byteSize() > 0, "empty memory was registered");
    network.checkRegister(context.rank());
    int id =
        transport.use(
            () -> {
              registered.put(++lastId, memory);
              return lastId;
            });
    return new Registration() {
      @Override
      public byte[] descriptor() {
        return ByteBuffer.allocate(18)
            .putInt(context.rank())
            .putInt(id)
            .putLong(memory.byteSize())
            .put((byte) (memory.address() % Long.BYTES))
            .put((byte) (writable ? 1 : 0))
            .array();
      }

      @Override
      public boolean deregister() {
        network.require(transport.use(() -> registered.remove(id)) != null, "deregistered twice");
        network.require(memory.scope().isAlive(), "memory was freed before it was deregistered");
        return true;
      }
    };
  }

  @Override
  public Region region(byte[] descriptor) {
    ByteBuffer in = ByteBuffer.wrap(descriptor);
    return new SimulatedRegion(in.getInt(), in.getInt(), in.getLong(), in.get(), in.get() == 1);
  }

  @Override
  public RemoteQueue queue(int rank) {
    return transport.use(
        () ->
            queues.computeIfAbsent(
                rank,
                _ ->
                    new SimulatedQueue(
                        network, transport, rank, network.weather("queue", context.rank(), rank))));
  }

  /** Null once it has been deregistered. */
  MemorySegment lookUp(SimulatedRegion region) {
    return registered.get(region.id());
  }

  long registeredBytes() {
    return registered.values().stream().mapToLong(MemorySegment::byteSize).sum();
  }

  /** A misuse that shows only when an operation arrives. The next poll fails the job with it. */
  void fail(String misuse) {
    network.recordMisuse(misuse);
    fault.set(misuse);
    transport.happened();
  }

  void reportFault() {
    String misuse = fault.getAndSet(null);
    if (misuse != null) {
      context.failures().rankFailed(context.rank(), misuse);
    }
  }

  long advance(long now) {
    long due = Weather.NEVER;
    for (SimulatedQueue queue : queues.values()) {
      due = Math.min(due, queue.advance(now));
    }
    return due;
  }

  boolean needsPoll() {
    return fault.get() != null || queues.values().stream().anyMatch(SimulatedQueue::hasResults);
  }

  boolean storeResults() {
    boolean completed = false;
    for (SimulatedQueue queue : queues.values()) {
      completed |= queue.storeResults();
    }
    return completed;
  }
}

package io.oriel.it.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import io.oriel.spi.RemoteMemory;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.Settings;
import io.oriel.spi.Statistic;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.RdmaTransportProvider;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;

/** Bare RDMA transports in one JVM, all driven by the test's thread. */
final class Ranks implements AutoCloseable {
  static final JobSecret SECRET = new JobSecret(JobSecret.randomBytes(32));

  final List<String> failures = new CopyOnWriteArrayList<>();
  final Arena arena = Arena.ofShared();

  private final List<Transport> transports = new ArrayList<>();
  private final Set<Transport> closed = new HashSet<>();

  /** A rank's registered memory, and how peers name it. */
  record Exposed(MemorySegment memory, Region region) {}

  Ranks(int size) throws UnavailableException {
    this(size, Map.of());
  }

  Ranks(int size, Map<String, String> settings) throws UnavailableException {
    for (int rank = 0; rank < size; rank++) {
      add(rank, size, SECRET, settings);
    }
    List<byte[]> addresses = addresses();
    for (Transport transport : transports) {
      transport.start(addresses);
    }
  }

  static Transport open(
      int rank, int size, JobSecret secret, Map<String, String> settings, FailureListener failures)
      throws UnavailableException {
    return new RdmaTransportProvider()
        .open(
            new TransportContext(
                rank,
                size,
                InetAddress.getLoopbackAddress(),
                secret,
                new Settings(settings),
                failures));
  }

  /** Failures are recorded with the transport's position in this group. */
  Transport add(int rank, int size, JobSecret secret, Map<String, String> settings)
      throws UnavailableException {
    int position = transports.size();
    transports.add(
        open(
            rank,
            size,
            secret,
            settings,
            (failed, why) -> failures.add(position + " lost " + failed + ": " + why)));
    return transports.getLast();
  }

  List<byte[]> addresses() {
    return transports.stream().map(Transport::address).toList();
  }

  Transport get(int rank) {
    return transports.get(rank);
  }

  RemoteMemory memory(int rank) {
    return get(rank).remoteMemory().orElseThrow();
  }

  Exposed expose(int rank, long bytes) throws UnavailableException {
    return expose(rank, arena.allocate(bytes, Long.BYTES), true);
  }

  Exposed expose(int rank, MemorySegment memory, boolean writable) throws UnavailableException {
    return new Exposed(
        memory, memory(rank).region(memory(rank).register(memory, writable).descriptor()));
  }

  /** The queue, connected, with nothing under way. */
  RemoteQueue connect(int origin, int target, Exposed memory) {
    RemoteQueue queue = memory(origin).queue(target);
    until(() -> queue.read(memory.region(), 0, MemorySegment.ofArray(new byte[1]), 0, 1) == 1);
    complete(queue);
    return queue;
  }

  void complete(RemoteQueue queue) {
    long mark = queue.mark();
    queue.submit();
    until(() -> queue.isComplete(mark));
  }

  /** Repeats a call that takes a prefix, until it has taken everything. */
  void transfer(long length, LongUnaryOperator takeFrom) {
    long[] done = {0};
    until(
        () -> {
          done[0] += takeFrom.applyAsLong(done[0]);
          return done[0] == length;
        });
  }

  void until(BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(40)) {
        throw new AssertionError("no progress; failures: " + failures);
      }
      for (Transport transport : transports) {
        if (!closed.contains(transport)) {
          transport.poll(_ -> {});
        }
      }
    }
  }

  long statistic(int rank, String name) {
    return sum(get(rank).statistics(), name);
  }

  static long sum(List<Statistic> statistics, String name) {
    return statistics.stream()
        .filter(statistic -> statistic.name().equals(name))
        .mapToLong(statistic -> statistic.value().getAsLong())
        .reduce(Long::sum)
        .orElseThrow();
  }

  MemorySegment random(int bytes, long seed) {
    byte[] data = new byte[bytes];
    new Random(seed).nextBytes(data);
    return arena.allocateFrom(JAVA_BYTE, data);
  }

  void close(int rank) {
    closed.add(get(rank));
    get(rank).close();
  }

  @Override
  public void close() {
    transports.forEach(Transport::close);
    arena.close();
  }
}

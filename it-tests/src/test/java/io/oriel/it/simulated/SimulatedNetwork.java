package io.oriel.it.simulated;

import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.TransportProvider;
import io.oriel.spi.UnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * The network of one job, as slow and disorderly as the transport seam allows. Give the same
 * instance to every rank. One lock guards all of its state, that of its links and queues too.
 */
public final class SimulatedNetwork implements TransportProvider {
  /** The form that has ordered messages only. */
  public static final String MESSAGES = "simulated";

  /** The form that also has remote memory. */
  public static final String MEMORY = "simulated-memory";

  final ReentrantLock lock = new ReentrantLock();

  /** Posts to a queue that had nothing in flight. */
  long roundTrips;

  long polls;

  private final String name;
  private final long seed;
  private final Map<Integer, SimulatedTransport> transports = new HashMap<>();
  private final Map<List<Integer>, Pipe> pipes = new HashMap<>();
  private final Map<Integer, String> openRefusals = new ConcurrentHashMap<>();
  private final Map<Integer, String> registerRefusals = new ConcurrentHashMap<>();
  private final List<String> misuses = new CopyOnWriteArrayList<>();

  public SimulatedNetwork(String name, long seed) {
    this.name = name;
    this.seed = seed;
  }

  @Override
  public String name() {
    return name;
  }

  public void refuseOpen(int rank, String reason) {
    openRefusals.put(rank, reason);
  }

  /** Holds from now until {@link #allowRegister}. */
  public void refuseRegister(int rank, String reason) {
    registerRefusals.put(rank, reason);
  }

  public void allowRegister(int rank) {
    registerRefusals.remove(rank);
  }

  /** Every breach of the seam's rules so far, even one whose exception was swallowed. */
  public List<String> misuses() {
    return List.copyOf(misuses);
  }

  @Override
  public Transport open(TransportContext context) throws UnavailableException {
    if (openRefusals.containsKey(context.rank())) {
      throw new UnavailableException(openRefusals.get(context.rank()));
    }
    SimulatedTransport transport = new SimulatedTransport(this, context, name.equals(MEMORY));
    locked(() -> transports.put(context.rank(), transport));
    return transport;
  }

  long linkWrites(int from, int to) {
    return locked(() -> from == to ? 0 : pipe(from, to).writes());
  }

  void checkRegister(int rank) throws UnavailableException {
    String reason = registerRefusals.get(rank);
    if (reason != null) {
      throw new UnavailableException(reason);
    }
  }

  /** Queueing for the lock would cost a large job one trip through the scheduler per call. */
  @SuppressWarnings("ThreadPriorityCheck")
  void acquire() {
    while (!lock.tryLock()) {
      Thread.yield();
    }
  }

  <T> T locked(Supplier<T> action) {
    acquire();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }

  void require(boolean holds, String misuse) {
    if (!holds) {
      recordMisuse(misuse);
      throw new IllegalStateException("the transport seam was misused: " + misuse);
    }
  }

  void recordMisuse(String misuse) {
    misuses.add(misuse);
  }

  SimulatedTransport transport(int rank) {
    return transports.get(rank);
  }

  Pipe pipe(int from, int to) {
    return pipes.computeIfAbsent(
        List.of(from, to),
        _ -> new Pipe(weather("link", from, to), transport(from), transport(to)));
  }

  /** Each path draws from its own sequence, so that traffic elsewhere does not shift it. */
  Weather weather(String kind, int from, int to) {
    return new Weather(new SplittableRandom(seed * 1_000_003 + Objects.hash(kind, from, to)));
  }
}

package io.oriel.transport.rdma;

import io.oriel.spi.FailureListener;
import io.oriel.spi.Link;
import io.oriel.spi.RemoteMemory;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteMemory.Registration;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.Statistic;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** One rank's transport. It has no thread of its own: polls serve completions and connections. */
final class RdmaTransport implements Transport, RemoteMemory {
  /** Looking for connection events is a system call, so a busy rank looks only this often. */
  private static final long EVENT_INTERVAL_NANOS = 1_000_000;

  private static final int CONNECTING_SLEEP_MILLIS = 200;

  private final TransportContext context;
  private final Deque<Runnable> undo;
  private final Adapter adapter;
  private final Connector connector;
  private final List<Peer> readablePeers = new ArrayList<>();

  /** Set by the progress thread, without the lock. */
  private volatile boolean eventsWaiting;

  /** Set by the progress thread, without the lock; 0 unless it is in a nap. */
  private volatile long standByNanos;

  /** Set by polls, and cleared by the progress thread. Only speed depends on it. */
  private volatile boolean messageArrived;

  /** The progress thread's own; -1 is no limit. A dial during a sleep ends it with an event. */
  private int sleepMillis = -1;

  private long eventsServedNanos = System.nanoTime();
  private long prolongedNanos = eventsServedNanos;
  private boolean progressed;

  private RdmaTransport(
      TransportContext context, Limits wanted, Deque<Runnable> undo, FailureListener failures)
      throws IOException, UnavailableException {
    this.context = context;
    this.undo = undo;
    adapter = new Adapter(context, wanted, undo);
    connector = new Connector(context, adapter, readablePeers::add, failures);
    undo.push(connector::close);
  }

  static RdmaTransport open(TransportContext context, Limits wanted) throws UnavailableException {
    Deque<Runnable> undo = new ArrayDeque<>();
    try {
      AtomicProbe probe = new AtomicProbe();
      RdmaTransport transport = new RdmaTransport(context, wanted, undo, probe);
      transport.adapter.reversesAtomicReplies =
          probe.repliesAreReversed(transport, transport.adapter, context.rank());
      return transport;
    } catch (IOException e) {
      undo.forEach(Runnable::run);
      throw new UnavailableException(
          "cannot use the RDMA device (%s); check that /dev/infiniband is accessible, that the rdma_ucm module and ibverbs-providers are installed, and ulimit -l"
              .formatted(e.getMessage()),
          e);
    } catch (UnavailableException | RuntimeException e) {
      undo.forEach(Runnable::run);
      throw e;
    }
  }

  @Override
  public byte[] address() {
    return connector.address();
  }

  @Override
  public void start(List<byte[]> addresses) {
    connector.start(addresses, context.failures());
  }

  @Override
  public Link link(int peer) {
    return connector.peer(peer).link;
  }

  @Override
  public boolean poll(IntConsumer readable) {
    try {
      progressed |= adapter.completions.drain();
      long now = System.nanoTime();
      serveEvents(now);
      if (!readablePeers.isEmpty()) {
        prolongStandBy(now);
      }
    } catch (IOException e) {
      deviceFailed(e);
    }
    for (int i = 0; i < readablePeers.size(); i++) {
      readable.accept(readablePeers.get(i).rank);
    }
    forgetDrainedLinks();
    boolean result = progressed;
    progressed = false;
    return result;
  }

  /** While messages arrive, a wake-up that takes this rank's core stalls its peers too. */
  private void prolongStandBy(long now) {
    long length = standByNanos;
    if (length == 0) {
      messageArrived = true;
    } else if (now - prolongedNanos > length * 3 / 4) {
      prolongedNanos = now;
      adapter.sleeper.putOffNap();
    }
  }

  private void serveEvents(long now) throws IOException {
    if (!eventsWaiting && now - eventsServedNanos < EVENT_INTERVAL_NANOS) {
      return;
    }
    eventsWaiting = false;
    eventsServedNanos = now;
    if (adapter.sleeper.hasConnectionEvent() && connector.serveEvents()) {
      progressed = true;
      // The progress thread may have missed the event, and has not armed a queue that it added.
      adapter.sleeper.wake();
    } else {
      connector.expire();
    }
  }

  private void forgetDrainedLinks() {
    for (int i = readablePeers.size() - 1; i >= 0; i--) {
      if (!readablePeers.get(i).link.staysReadable()) {
        readablePeers.set(i, readablePeers.getLast());
        readablePeers.removeLast();
      }
    }
  }

  @Override
  public boolean arm() {
    try {
      adapter.completions.requestEvent();
      progressed |= adapter.completions.drain();
    } catch (IOException e) {
      deviceFailed(e);
    }
    forgetDrainedLinks();
    sleepMillis = connector.isConnecting() ? CONNECTING_SLEEP_MILLIS : -1;
    return !progressed && !eventsWaiting && readablePeers.isEmpty();
  }

  private void deviceFailed(IOException cause) {
    connector.failSelf("its RDMA device failed (" + cause.getMessage() + ")");
  }

  @Override
  public void await() {
    await(sleepMillis);
  }

  void await(int timeoutMillis) {
    if (adapter.sleeper.sleep(timeoutMillis)) {
      eventsWaiting = true;
    }
  }

  @Override
  public void wakeup() {
    adapter.sleeper.wake();
  }

  /** A nap costs more than parking, unless messages keep putting it off. */
  @Override
  public void standBy(long nanos) {
    if (!messageArrived) {
      LockSupport.parkNanos(nanos);
      return;
    }
    messageArrived = false;
    adapter.sleeper.setNapNanos(nanos);
    standByNanos = nanos;
    adapter.sleeper.nap();
    standByNanos = 0;
  }

  /** A wake-up that this takes from a sleep is not missed: the engine polls and arms first. */
  @Override
  public void endStandBy(Thread progressThread) {
    LockSupport.unpark(progressThread);
    wakeup();
  }

  @Override
  public Optional<RemoteMemory> remoteMemory() {
    return Optional.of(this);
  }

  @Override
  public Registration register(MemorySegment memory, boolean writable) throws UnavailableException {
    return adapter.registry.expose(memory, writable);
  }

  @Override
  public Region region(byte[] descriptor) {
    return KeyedRange.decode(descriptor);
  }

  @Override
  public RemoteQueue queue(int rank) {
    return connector.peer(rank).queue;
  }

  /** They share a queue pair, and a receive completes only after earlier writes have landed. */
  @Override
  public boolean writesPrecedeLink() {
    return true;
  }

  @Override
  public List<Statistic> statistics() {
    return adapter.counters.statistics(adapter.memlockLimit);
  }

  @Override
  public void close() {
    while (!undo.isEmpty()) {
      undo.pop().run();
    }
  }
}

package io.oriel.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.oriel.Flavor;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import io.oriel.spi.RankInfo;
import io.oriel.spi.Settings;
import io.oriel.spi.WindowInfo;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RankCountsTest {
  private static final int RANKS = 1000;
  private static final int CALLS = 100_000;

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final RankCounts counts =
      new RankCounts(
          new RankInfo(
              3,
              RANKS,
              0,
              InetAddress.getLoopbackAddress(),
              new Settings(Map.of()),
              List.of("shm", "tcp"),
              List.of()));

  RankCountsTest() {
    counts.subscribe(new Binding(registry, 3)::register);
  }

  @Test
  void countsExactlyFromMoreLiveThreadsThanStripes() {
    CallObserver window = open("grid", "tcp");
    int threads = 2 * Cells.STRIPES;
    CountDownLatch allAlive = new CountDownLatch(threads);
    try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
      for (int i = 0; i < threads; i++) {
        var _ =
            pool.submit(
                () -> {
                  putAndFlush(window, 1);
                  allAlive.countDown();
                  allAlive.await();
                  putAndFlush(window, CALLS - 1);
                  return null;
                });
      }
    }
    assertPuts((double) threads * CALLS);
  }

  @Test
  void countsExactlyFromThreadsThatComeAndGo() {
    CallObserver window = open("grid", "tcp");
    try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < CALLS; i++) {
        pool.execute(
            () -> {
              putAndFlush(window, 10);
              LockSupport.parkNanos(1);
              putAndFlush(window, 10);
            });
      }
    }
    assertPuts(20.0 * CALLS);
  }

  @Test
  void countingAllocatesNothing() {
    CallObserver window = open("grid", "shm");
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    putAndFlush(window, CALLS);
    long before = threads.getCurrentThreadAllocatedBytes();
    putAndFlush(window, CALLS);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(CALLS / 10);
  }

  @Test
  void windowsFoldAndTotalsStayExact() {
    int names = 10 * RankCounts.MAX_WINDOWS;
    int meters = 0;
    for (int i = 0; i < 2 * names; i++) {
      for (String transport : List.of("shm", "tcp", "local")) {
        CallObserver window = open(i == 0 ? "(other)" : "w" + i % names, transport);
        putAndFlush(window, 1);
        window.closed();
      }
      meters = i == RankCounts.MAX_WINDOWS ? registry.getMeters().size() : meters;
    }
    assertThat(registry.getMeters()).hasSize(meters);
    assertThat(total("rma.operations", "window", "\\(other)")).isEqualTo(3);
    assertThat(total("sync.calls", "window", "w1")).isEqualTo(6);
    assertThat(total("rma.operations", "window", "(other)"))
        .isEqualTo(3 * (2 * names - 2 * RankCounts.MAX_WINDOWS + 1));
    assertPuts(6.0 * names);
    assertThat(registry.get("oriel.windows.open").gauges()).allMatch(open -> open.value() == 0);
  }

  @Test
  void farPeersFoldAndTotalsStayExact() {
    CallObserver window = open("grid", "tcp");
    for (int peer = 0; peer < RANKS; peer++) {
      window.completed(Call.GET, peer, peer, -1);
    }
    assertThat(registry.get("oriel.peer.bytes").tag("kind", "rma").meters())
        .hasSize(PeerCounts.MAX_PEERS + 1);
    assertThat(total("peer.bytes", "peer", "999")).isEqualTo(999);
    assertThat(total("peer.operations", "peer", "(other)")).isEqualTo(RANKS - PeerCounts.MAX_PEERS);
    assertThat(total("peer.bytes")).isEqualTo(999 * 1000 / 2);
  }

  @Test
  void reasonsFoldAndTotalsStayExact() {
    for (int i = 0; i < 100; i++) {
      counts.fellBack("rdma", "cannot register " + i + " bytes");
    }
    assertThat(registry.get("oriel.fallbacks").meters()).hasSize(RankCounts.MAX_REASONS + 1);
    assertThat(total("fallbacks")).isEqualTo(100);
  }

  @Test
  void everyOperationAndSynchronisationHasItsOwnCount() {
    CallObserver window = open("grid", "tcp");
    for (Call call : Call.values()) {
      window.completed(call, 1, 8, -1);
      window.completed(call, 1, 8, -1);
    }
    for (Call call : WindowCounts.ofKind(Call.Kind.OPERATION)) {
      assertThat(total("rma.operations", "op", call.label())).isEqualTo(2);
    }
    for (Call call : WindowCounts.ofKind(Call.Kind.SYNCHRONIZATION)) {
      assertThat(total("sync.calls", "call", call.label())).isEqualTo(2);
    }
    double operations = total("rma.operations");
    assertThat(total("peer.operations", "peer", "1")).isEqualTo(operations);
    assertThat(total("rma.size.bytes.bucket", "le", "8")).isEqualTo(operations);
    assertThat(List.of(total("rma.bytes"), total("peer.bytes"), total("rma.size.bytes.sum")))
        .containsOnly(8 * operations);
  }

  @Test
  void onlyCallsThatCannotWaitAreSampled() {
    CallObserver mapped = open("a", "shm");
    CallObserver remote = open("b", "tcp");
    assertThat(timed(mapped, Call.PUT)).isZero();
    assertThat(timed(mapped, Call.FLUSH)).isBetween(CALLS / 128L, CALLS / 32L);
    for (Call call : List.of(Call.LOCK, Call.LOCK_ALL, Call.FENCE, Call.AWAIT)) {
      assertThat(timed(mapped, call)).isEqualTo(CALLS);
    }
    assertThat(timed(remote, Call.FLUSH)).isEqualTo(CALLS);
    assertThat(timed(remote, Call.UNLOCK)).isEqualTo(CALLS);
  }

  @Test
  void aDeferredLockIsALockWait() {
    CallObserver window = open("grid", "tcp");
    window.completed(Call.LOCK, 1, 0, -1);
    window.deferredLockGranted(2_000_000_000);
    window.lockContended();
    window.completed(Call.UNLOCK, 1, 0, 1000);
    assertThat(total("locks.contended")).isEqualTo(1);
    assertThat(total("sync.wait.seconds.sum", "wait", "lock")).isEqualTo(2);
    assertThat(total("sync.wait.seconds.bucket", "wait", "lock", "le", "1")).isZero();
    assertThat(total("sync.wait.seconds.bucket", "wait", "lock", "le", "3")).isEqualTo(1);
    assertThat(total("sync.wait.seconds.bucket", "wait", "unlock", "le", "0.000001")).isEqualTo(1);
  }

  @Test
  void theQuickSizeBucketAgreesWithTheBounds() {
    assertThat(Scale.SIZE.buckets()).isEqualTo(Scale.SIZE_BUCKETS);
    for (int shift = 0; shift < 63; shift++) {
      for (long bytes = (1L << shift) - 1; bytes <= (1L << shift) + 1; bytes++) {
        assertThat(Scale.sizeBucket(bytes)).as("%s", bytes).isEqualTo(Scale.SIZE.bucket(bytes));
      }
    }
  }

  private CallObserver open(String name, String transport) {
    return counts.windowOpened(new WindowInfo(name, transport, Flavor.ALLOCATED, 64));
  }

  private static long timed(CallObserver window, Call call) {
    return IntStream.range(0, CALLS).filter(_ -> window.entering(call)).count();
  }

  private static void putAndFlush(CallObserver window, int times) {
    for (int i = 0; i < times; i++) {
      window.completed(Call.PUT, 1, 24, -1);
      window.completed(Call.FLUSH, 1, 0, window.entering(Call.FLUSH) ? 50 : -1);
    }
  }

  private void assertPuts(double puts) {
    assertThat(total("rma.operations", "rank", "3", "op", "put")).isEqualTo(puts);
    assertThat(total("rma.bytes")).isEqualTo(24 * puts);
    assertThat(total("peer.bytes", "peer", "1")).isEqualTo(24 * puts);
    assertThat(total("rma.size.bytes.bucket", "le", "64")).isEqualTo(puts);
    assertThat(total("rma.size.bytes.bucket", "le", "8")).isZero();
    assertThat(total("sync.calls", "call", "flush")).isEqualTo(puts);
  }

  private double total(String name, String... tags) {
    return registry.get("oriel." + name).tags(tags).functionCounters().stream()
        .mapToDouble(FunctionCounter::count)
        .sum();
  }
}

package io.oriel.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.oriel.Flavor;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import io.oriel.spi.WindowInfo;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class RmaMetersTest {
  private static final int CALLS = 100_000;

  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final RmaMeters meters = new RmaMeters(3);

  @Test
  void countsExactlyFromManyThreads() {
    meters.bindTo(registry);
    CallObserver window = open("grid");
    try (ExecutorService threads = Executors.newFixedThreadPool(8)) {
      for (int i = 0; i < 8; i++) {
        threads.execute(() -> putAndFlush(window));
      }
    }
    assertThat(total("oriel.rma.operations", "rank", "3", "window", "grid")).isEqualTo(8.0 * CALLS);
    assertThat(total("oriel.rma.bytes", "op", "put", "transport", "tcp"))
        .isEqualTo(8.0 * CALLS * 24);
  }

  @Test
  void countingAllocatesNothing() {
    CallObserver window = open("grid");
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    putAndFlush(window);
    long before = threads.getCurrentThreadAllocatedBytes();
    putAndFlush(window);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(CALLS / 10);
  }

  @Test
  void seriesOutliveTheirWindowsAndAreBounded() {
    int windows = 10 * RmaMeters.MAX_WINDOWS;
    for (int i = 0; i < 2 * windows; i++) {
      CallObserver window = open("w" + i % windows);
      window.completed(Call.GET, 0, 8, -1);
      window.closed();
    }
    meters.bindTo(registry);
    assertThat(registry.get("oriel.rma.operations").tag("op", "get").meters())
        .hasSize(RmaMeters.MAX_WINDOWS + 1);
    assertThat(total("oriel.rma.operations", "window", "w0")).isEqualTo(2);
    assertThat(total("oriel.rma.operations")).isEqualTo(2.0 * windows);
  }

  private CallObserver open(String name) {
    return meters.observe(new WindowInfo(name, "tcp", Flavor.ALLOCATED, 64));
  }

  private static void putAndFlush(CallObserver window) {
    for (int i = 0; i < CALLS; i++) {
      window.completed(Call.PUT, 1, 24, -1);
      window.completed(Call.FLUSH, 1, 0, -1);
    }
  }

  private double total(String name, String... tags) {
    return registry.get(name).tags(tags).functionCounters().stream()
        .mapToDouble(FunctionCounter::count)
        .sum();
  }
}

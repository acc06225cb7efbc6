package io.oriel.monitoring;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.oriel.spi.CallObserver;
import io.oriel.spi.WindowInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A rank's counts of one-sided operations. Windows of one name and transport share their series,
 * which outlive them. Thread-safe.
 */
final class RmaMeters implements MeterBinder {
  /** Windows beyond this many share the name {@link #OTHER_WINDOWS}, so the series are bounded. */
  static final int MAX_WINDOWS = 64;

  static final String OTHER_WINDOWS = "(other)";

  private final int rank;
  private final Map<Tags, WindowCounters> windows = new HashMap<>();
  private final List<MeterRegistry> registries = new ArrayList<>();

  RmaMeters(int rank) {
    this.rank = rank;
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    registries.add(registry);
    windows.values().forEach(counters -> counters.bindTo(registry));
  }

  synchronized CallObserver observe(WindowInfo window) {
    Tags tags =
        Tags.of(
            "rank",
            Integer.toString(rank),
            "window",
            window.name(),
            "transport",
            window.transport());
    boolean fits = windows.size() < MAX_WINDOWS || windows.containsKey(tags);
    return windows.computeIfAbsent(fits ? tags : tags.and("window", OTHER_WINDOWS), this::register);
  }

  private WindowCounters register(Tags tags) {
    WindowCounters counters = new WindowCounters(tags);
    registries.forEach(counters::bindTo);
    return counters;
  }
}

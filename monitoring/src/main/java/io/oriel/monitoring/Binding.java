package io.oriel.monitoring;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Registers a rank's series with one registry, in place of those of an earlier job. */
final class Binding {
  /** By registry and rank, the meters of jobs that have ended. Guarded by itself. */
  private static final Map<MeterRegistry, Map<Integer, Set<Meter.Id>>> ENDED = new WeakHashMap<>();

  private final MeterRegistry registry;
  private final int rank;
  private final Set<Meter.Id> registered = ConcurrentHashMap.newKeySet();

  Binding(MeterRegistry registry, int rank) {
    this.registry = registry;
    this.rank = rank;
    synchronized (ENDED) {
      endedMeters().forEach(this::remove);
      endedMeters().clear();
    }
  }

  /** Leaves the meters in the registry until this rank of another job is bound to it. */
  void ended() {
    synchronized (ENDED) {
      endedMeters().addAll(registered);
    }
  }

  void register(Series series) {
    String name = "oriel." + series.name();
    Tags tags = Tags.of(series.labels().toArray(String[]::new)).and("rank", Integer.toString(rank));
    switch (series) {
      case Series.Counter counter -> counter(name, tags, series, counter.value()::getAsLong);
      case Series.Gauge gauge -> gauge(name, tags, series, gauge.value());
      case Series.Histogram histogram -> histogram(name, tags, histogram);
    }
  }

  private void counter(String name, Tags tags, Series series, DoubleSupplier value) {
    forget(name, tags, Meter.Type.COUNTER);
    // Micrometer holds the object weakly but the function strongly, so the meter outlives the job.
    Meter meter =
        FunctionCounter.builder(name, value, _ -> value.getAsDouble())
            .description(series.help())
            .tags(tags)
            .register(registry);
    registered.add(meter.getId());
  }

  private Meter gauge(String name, Tags tags, Series series, LongSupplier value) {
    forget(name, tags, Meter.Type.GAUGE);
    Meter meter =
        Gauge.builder(name, value::getAsLong)
            .description(series.help())
            .tags(tags)
            .register(registry);
    registered.add(meter.getId());
    return meter;
  }

  /** Micrometer has no histogram that is read on demand, and recording into one is too slow. */
  private void histogram(String name, Tags tags, Series.Histogram histogram) {
    if (registry instanceof PrometheusMeterRegistry prometheus) {
      // A passing gauge finds out what the registry's filters make of this name and these tags.
      Meter filtered = registry.remove(gauge(name, tags, histogram, () -> 0));
      if (filtered != null) {
        Histograms.of(prometheus.getPrometheusRegistry())
            .put(filtered.getId(), registry.config().namingConvention(), histogram);
      }
      return;
    }
    Scale scale = histogram.scale();
    for (int bucket = 0; bucket < scale.buckets(); bucket++) {
      int last = bucket;
      counter(
          name + ".bucket",
          tags.and("le", text(scale.upperBound(bucket))),
          histogram,
          () -> (double) IntStream.rangeClosed(0, last).mapToLong(histogram.count()).sum());
    }
    counter(name + ".sum", tags, histogram, () -> scale.inBaseUnit(histogram.sum().getAsLong()));
  }

  private Set<Meter.Id> endedMeters() {
    return ENDED
        .computeIfAbsent(registry, _ -> new HashMap<>())
        .computeIfAbsent(rank, _ -> new HashSet<>());
  }

  private void remove(Meter.Id id) {
    registry.remove(id);
    if (registry instanceof PrometheusMeterRegistry prometheus) {
      Histograms.of(prometheus.getPrometheusRegistry())
          .remove(id, registry.config().namingConvention());
    }
  }

  private void forget(String name, Tags tags, Meter.Type type) {
    registry.removeByPreFilterId(new Meter.Id(name, tags, null, null, type));
  }

  private static String text(double bound) {
    return Double.isInfinite(bound)
        ? "+Inf"
        : BigDecimal.valueOf(bound).stripTrailingZeros().toPlainString();
  }
}

package io.oriel.monitoring;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.config.NamingConvention;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;

/** Shows a Prometheus registry the histograms of all the ranks that are bound to it. Any thread. */
final class Histograms implements MultiCollector {
  private static final Map<PrometheusRegistry, Histograms> BY_REGISTRY = new WeakHashMap<>();

  private final Map<String, Map<Labels, Series.Histogram>> families = new HashMap<>();

  private Histograms() {}

  static Histograms of(PrometheusRegistry registry) {
    synchronized (BY_REGISTRY) {
      return BY_REGISTRY.computeIfAbsent(
          registry,
          _ -> {
            Histograms histograms = new Histograms();
            registry.register(histograms);
            return histograms;
          });
    }
  }

  synchronized void put(Meter.Id id, NamingConvention naming, Series.Histogram histogram) {
    families
        .computeIfAbsent(id.getConventionName(naming), _ -> new HashMap<>())
        .put(labels(id, naming), histogram);
  }

  synchronized void remove(Meter.Id id, NamingConvention naming) {
    families.computeIfPresent(
        id.getConventionName(naming),
        (_, members) -> {
          members.remove(labels(id, naming));
          return members.isEmpty() ? null : members;
        });
  }

  @Override
  public synchronized MetricSnapshots collect() {
    MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
    families.forEach(
        (name, members) -> {
          HistogramSnapshot.Builder family = HistogramSnapshot.builder().name(name);
          members.forEach(
              (labels, member) -> family.help(member.help()).dataPoint(read(labels, member)));
          snapshots.metricSnapshot(family.build());
        });
    return snapshots.build();
  }

  private static Labels labels(Meter.Id id, NamingConvention naming) {
    Labels.Builder labels = Labels.builder();
    id.getConventionTags(naming).forEach(tag -> labels.label(tag.getKey(), tag.getValue()));
    return labels.build();
  }

  private static HistogramDataPointSnapshot read(Labels labels, Series.Histogram histogram) {
    Scale scale = histogram.scale();
    return HistogramDataPointSnapshot.builder()
        .labels(labels)
        .classicHistogramBuckets(
            ClassicHistogramBuckets.of(
                IntStream.range(0, scale.buckets()).mapToDouble(scale::upperBound).toArray(),
                IntStream.range(0, scale.buckets()).mapToLong(histogram.count()).toArray()))
        .sum(scale.inBaseUnit(histogram.sum().getAsLong()))
        .build();
  }
}

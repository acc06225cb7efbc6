package io.oriel.monitoring;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.RankInfo;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's meters, for an application's own registry. Bind it before or after the job starts. The
 * meters keep their last values when the job has ended, until the same rank of a later job is bound
 * to the registry. Thread-safe.
 *
 * <pre>{@code
 * OrielMetrics metrics = new OrielMetrics();
 * metrics.bindTo(registry);
 * Job.run(JobOptions.defaults().with(metrics), world -> ...);
 * }</pre>
 */
public final class OrielMetrics extends CountingObserver implements MeterBinder {
  private final List<MeterRegistry> registries = new ArrayList<>();
  private final List<Binding> bindings = new ArrayList<>();
  private @Nullable RankCounts counts;
  private boolean ended;

  /** Makes the meters of one rank in one job. */
  public OrielMetrics() {}

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    registries.add(registry);
    if (counts != null) {
      bind(counts, registry);
    }
  }

  @Override
  public synchronized boolean joined(RankInfo rank) {
    if (counts != null) {
      throw new OrielException(
          ErrorClass.ARG,
          "this OrielMetrics already counts for rank %d; make one for each rank of each job"
              .formatted(counts.rank().rank()));
    }
    RankCounts fresh = new RankCounts(rank);
    counts = fresh;
    registries.forEach(registry -> bind(fresh, registry));
    return true;
  }

  @Override
  public synchronized void left() {
    ended = true;
    bindings.forEach(Binding::ended);
  }

  @Override
  synchronized RankCounts counts() {
    return requireNonNull(counts);
  }

  private void bind(RankCounts source, MeterRegistry registry) {
    Binding binding = new Binding(registry, source.rank().rank());
    bindings.add(binding);
    source.subscribe(binding::register);
    if (ended) {
      binding.ended();
    }
  }
}

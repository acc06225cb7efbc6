package io.oriel.monitoring;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** The counters behind one window's series. Callers only add; a registry reads when scraped. */
final class WindowCounters implements CallObserver, MeterBinder {
  private record Totals(LongAdder operations, LongAdder bytes) {}

  private final Tags tags;
  private final Map<Call, Totals> totals = new EnumMap<>(Call.class);

  WindowCounters(Tags tags) {
    this.tags = tags;
    for (Call call : Call.values()) {
      if (call.kind() == Call.Kind.OPERATION) {
        totals.put(call, new Totals(new LongAdder(), new LongAdder()));
      }
    }
  }

  @Override
  public void completed(Call call, int peer, long bytes, long nanos) {
    Totals counted = totals.get(call);
    if (counted != null) {
      counted.operations.increment();
      counted.bytes.add(bytes);
    }
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    totals.forEach(
        (call, counted) -> {
          Tags labels = tags.and("op", call.label());
          FunctionCounter.builder("oriel.rma.operations", counted.operations, LongAdder::sum)
              .description("One-sided operations that this rank issued")
              .tags(labels)
              .register(registry);
          FunctionCounter.builder("oriel.rma.bytes", counted.bytes, LongAdder::sum)
              .description("Payload of the one-sided operations that this rank issued")
              .baseUnit(BaseUnits.BYTES)
              .tags(labels)
              .register(registry);
        });
  }
}

package io.oriel.monitoring;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A rank's failed calls, by class. Any thread. */
final class ErrorCounts {
  private final Map<ErrorClass, AtomicLong> counts = new EnumMap<>(ErrorClass.class);

  ErrorCounts() {
    for (ErrorClass errorClass : ErrorClass.values()) {
      counts.put(errorClass, new AtomicLong());
    }
  }

  void count(OrielException error) {
    requireNonNull(counts.get(error.errorClass())).incrementAndGet();
  }

  List<Series> series() {
    return counts.entrySet().stream()
        .<Series>map(
            count ->
                new Series.Counter(
                    "errors",
                    "Calls that failed",
                    List.of("class", count.getKey().name()),
                    count.getValue()::get))
        .toList();
  }
}

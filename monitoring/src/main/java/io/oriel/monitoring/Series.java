package io.oriel.monitoring;

import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;

/**
 * One time series, which is read only when a registry asks. Names are Micrometer's, without the
 * prefix; labels are names and values in turn, without the rank.
 */
sealed interface Series {
  String name();

  String help();

  List<String> labels();

  record Counter(String name, String help, List<String> labels, LongSupplier value)
      implements Series {}

  record Gauge(String name, String help, List<String> labels, LongSupplier value)
      implements Series {}

  /**
   * A distribution.
   *
   * @param count of one bucket alone
   * @param sum in bytes or nanoseconds
   */
  record Histogram(
      String name,
      String help,
      List<String> labels,
      Scale scale,
      IntToLongFunction count,
      LongSupplier sum)
      implements Series {}
}

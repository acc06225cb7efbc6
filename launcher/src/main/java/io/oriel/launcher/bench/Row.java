package io.oriel.launcher.bench;

import java.util.List;

/**
 * One measurement.
 *
 * @param bytes per operation
 * @param depth operations per iteration
 */
record Row(String test, int bytes, int depth, Metric metric, Step step) {
  private static final int KIB = 1024;
  private static final int MIB = 1024 * KIB;

  static final List<Row> ALL =
      List.of(
          new Row("put_lat", 8, 1, Metric.LATENCY, Step.PUT),
          new Row("put_lat", 4 * KIB, 1, Metric.LATENCY, Step.PUT),
          new Row("put_lat", MIB, 1, Metric.LATENCY, Step.PUT),
          new Row("get_lat", 8, 1, Metric.LATENCY, Step.GET),
          new Row("get_lat", 4 * KIB, 1, Metric.LATENCY, Step.GET),
          new Row("get_lat", MIB, 1, Metric.LATENCY, Step.GET),
          new Row("put_bw", 64 * KIB, 64, Metric.BANDWIDTH, Step.PUT),
          new Row("put_bw", MIB, 64, Metric.BANDWIDTH, Step.PUT),
          new Row("get_bw", 64 * KIB, 64, Metric.BANDWIDTH, Step.GET),
          new Row("get_bw", MIB, 64, Metric.BANDWIDTH, Step.GET),
          new Row("put_rate", 8, 1024, Metric.RATE, Step.PUT),
          new Row("acc_lat", 8, 1, Metric.LATENCY, Step.SUM),
          new Row("acc_lat", 64 * KIB, 1, Metric.LATENCY, Step.SUM),
          new Row("acc_rate", 8, 1024, Metric.RATE, Step.XOR),
          new Row("fop_lat", 8, 1, Metric.LATENCY, Step.FETCH_AND_OP),
          new Row("cas_lat", 8, 1, Metric.LATENCY, Step.COMPARE_AND_SWAP),
          new Row("lock_put_unlock", 8, 1, Metric.LATENCY, Step.LOCK_PUT),
          new Row("fence_put", 8, 1, Metric.LATENCY, Step.FENCE_PUT),
          new Row("pscw_put", 8, 1, Metric.LATENCY, Step.PSCW_PUT),
          new Row("send_recv_lat", 8, 1, Metric.HALF_TRIP, Step.SEND_RECV),
          new Row("busy_target", 8, 1, Metric.LATENCY, Step.BUSY_LOCK_PUT));

  /** How a time is reported. MB is 10^6 bytes. */
  enum Metric {
    LATENCY("us"),
    HALF_TRIP("us"),
    BANDWIDTH("MB/s"),
    RATE("Mops/s");

    final String unit;

    Metric(String unit) {
      this.unit = unit;
    }
  }

  /** Who takes part in an iteration. */
  enum Mode {
    /** The origin alone, under one shared lock that lasts for the whole row. */
    LOCKED,
    UNLOCKED,
    BOTH_RANKS,
    /** The origin alone, while the target computes outside the library. */
    BUSY
  }

  /** What the data must look like afterwards. */
  enum Data {
    WRITES,
    READS,
    SUMS,
    XORS,
    COUNTS,
    ECHOES
  }

  /** What one iteration does. */
  enum Step {
    PUT(Mode.LOCKED, Data.WRITES),
    GET(Mode.LOCKED, Data.READS),
    SUM(Mode.LOCKED, Data.SUMS),
    XOR(Mode.LOCKED, Data.XORS),
    FETCH_AND_OP(Mode.LOCKED, Data.COUNTS),
    COMPARE_AND_SWAP(Mode.LOCKED, Data.COUNTS),
    LOCK_PUT(Mode.UNLOCKED, Data.WRITES),
    FENCE_PUT(Mode.BOTH_RANKS, Data.WRITES),
    PSCW_PUT(Mode.BOTH_RANKS, Data.WRITES),
    SEND_RECV(Mode.BOTH_RANKS, Data.ECHOES),
    BUSY_LOCK_PUT(Mode.BUSY, Data.WRITES);

    final Mode mode;
    final Data data;

    Step(Mode mode, Data data) {
      this.mode = mode;
      this.data = data;
    }
  }

  /** The 8-byte words that one iteration moves. */
  long words() {
    return (long) bytes * depth / Long.BYTES;
  }

  double value(double secondsPerIteration) {
    double micros = secondsPerIteration * 1e6;
    return switch (metric) {
      case LATENCY -> micros;
      case HALF_TRIP -> micros / 2;
      case BANDWIDTH -> (double) bytes * depth / micros;
      case RATE -> depth / micros;
    };
  }
}

package io.oriel.monitoring;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import java.io.IOException;
import java.net.InetSocketAddress;

/** One rank's meters, served at /metrics. */
final class MetricsEndpoint implements AutoCloseable {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final RmaMeters meters;
  private final HTTPServer server;

  MetricsEndpoint(int rank, InetSocketAddress address) {
    meters = new RmaMeters(rank);
    meters.bindTo(registry);
    try {
      server =
          HTTPServer.builder()
              .inetAddress(address.getAddress())
              .port(address.getPort())
              .registry(registry.getPrometheusRegistry())
              .buildAndStart();
    } catch (IOException e) {
      throw new OrielException(
          ErrorClass.OTHER,
          ("rank %s cannot serve metrics on port %s of %s: %s;"
                  + " choose other ports with --metrics-port or ORIEL_METRICS_PORT")
              .formatted(
                  rank, address.getPort(), address.getAddress().getHostAddress(), e.getMessage()),
          e);
    }
  }

  RmaMeters meters() {
    return meters;
  }

  @Override
  public void close() {
    server.close();
    registry.close();
  }
}

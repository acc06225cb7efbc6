package io.oriel.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.ServiceThreads;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Serves a rank's meters at /metrics and, on rank 0, the list of all ranks at /targets. */
final class MetricsEndpoint implements AutoCloseable {
  private final InetSocketAddress address;
  private final HTTPServer server;

  private volatile List<String> targets = List.of();

  MetricsEndpoint(int rank, InetSocketAddress address, PrometheusRegistry registry) {
    this.address = address;
    // The server's threads inherit their starter's group.
    Thread.Builder starter = ServiceThreads.named("oriel-metrics");
    try {
      server = CompletableFuture.supplyAsync(() -> serve(registry), starter::start).join();
    } catch (CompletionException failure) {
      if (!(failure.getCause() instanceof UncheckedIOException unchecked)) {
        throw failure;
      }
      IOException e = requireNonNull(unchecked.getCause());
      throw new OrielException(
          ErrorClass.OTHER,
          ("rank %s cannot serve metrics on port %s of %s: %s;"
                  + " choose other ports with --metrics-port or ORIEL_METRICS_PORT")
              .formatted(
                  rank, address.getPort(), address.getAddress().getHostAddress(), e.getMessage()),
          e);
    }
  }

  private HTTPServer serve(PrometheusRegistry registry) {
    try {
      return HTTPServer.builder()
          .inetAddress(address.getAddress())
          .port(address.getPort())
          .registry(registry)
          .defaultHandler(this::discover)
          .buildAndStart();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Host and port, as Prometheus writes them. An IPv6 scope means nothing on another host. */
  String target() {
    String host = address.getAddress().getHostAddress().replaceFirst("%.*", "");
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  void announce(List<String> all) {
    targets = List.copyOf(all);
  }

  @Override
  public void close() {
    server.close();
  }

  private void discover(HttpExchange exchange) throws IOException {
    try (exchange) {
      List<String> all = targets;
      if (all.isEmpty() || !exchange.getRequestURI().getPath().equals("/targets")) {
        answer(
            exchange,
            HttpURLConnection.HTTP_NOT_FOUND,
            "text/plain",
            "Each rank serves /metrics. Once the job has started, rank 0 serves /targets.\n");
      } else {
        String json = "[{\"targets\":[\"" + String.join("\",\"", all) + "\"]}]\n";
        answer(exchange, HttpURLConnection.HTTP_OK, "application/json", json);
      }
    }
  }

  private static void answer(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type);
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status, -1);
      return;
    }
    byte[] body = text.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }
}

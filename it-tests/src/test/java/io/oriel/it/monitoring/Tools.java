package io.oriel.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.io.IOException;
import java.io.InputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;

/** What the monitoring tests share. */
public final class Tools {
  static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private Tools() {}

  static ProcessBuilder traffic(int ranks, Path stop, String... options) {
    ProcessBuilder builder = Oriel.command("run", "-n", Integer.toString(ranks));
    Collections.addAll(builder.command(), options);
    Collections.addAll(
        builder.command(), "-cp", Oriel.TEST_CLASSES, Traffic.class.getName(), stop.toString());
    return builder;
  }

  static String fetch(int port, String path) throws IOException {
    URI uri = URI.create("http://127.0.0.1:" + port + path);
    try (InputStream body = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  static void checkMetrics(Path exposition) throws Exception {
    promtool(Command.of("promtool", "check", "metrics").redirectInput(exposition.toFile()));
  }

  static void promtool(ProcessBuilder command) throws Exception {
    Needs.program("promtool");
    Command.Result result = Command.run(command, Oriel.LIMIT);
    assertThat(result.status()).as("%s%s", result.out(), result.err()).isZero();
  }

  /** The first of a run, below the range from which the kernel gives ports to the job's sockets. */
  public static int freePorts(int count) throws IOException {
    for (int first = 19_400; first < 20_000; first += count) {
      if (IntStream.range(first, first + count).allMatch(Tools::isFree)) {
        return first;
      }
    }
    throw new BindException("no " + count + " free ports");
  }

  private static boolean isFree(int port) {
    try (ServerSocket _ = new ServerSocket(port, 1, LOOPBACK)) {
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}

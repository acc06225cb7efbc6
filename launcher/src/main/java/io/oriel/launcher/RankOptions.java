package io.oriel.launcher;

import io.oriel.launcher.rank.LaunchException;
import io.oriel.spi.Setting;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that shape each rank, common to {@code run} and {@code bench}. */
final class RankOptions {
  private static final int MAX_PORT = 65535;
  private static final Pattern OWN_SHARING =
      Pattern.compile("^-Xshare|^-XX:.*(AOT|Shared|Archive|DumpLoaded)");

  /** The ranks' heaps together may take this much of the machine; each, the JVM's usual 25%. */
  private static final double HEAPS_PERCENT = 75;

  private static final double HEAP_PERCENT = 25;

  @Option(
      names = "--transport",
      paramLabel = "LIST",
      description = "The transports to try, in order (default: shm,rdma,tcp).")
  private @Nullable String transport;

  @Option(
      names = "--metrics-port",
      paramLabel = "P",
      description = "Each rank serves Prometheus metrics on port P plus its rank.")
  private @Nullable Integer metricsPort;

  @Option(
      names = "--report",
      paramLabel = "DIR",
      description = "At the end, writes metrics.prom, traffic.csv and report.html to DIR.")
  private @Nullable String report;

  @Option(
      names = "-J",
      paramLabel = "OPTION",
      description = "An option for each rank's JVM, as in -J-Xmx2g. Can be repeated.")
  private List<String> jvmOptions = new ArrayList<>();

  Map<Setting, String> settings(int ranks) {
    Map<Setting, String> settings = new EnumMap<>(Setting.class);
    if (transport != null) {
      if (transport.isBlank()) {
        throw new LaunchException("--transport is empty; give a list such as rdma,tcp");
      }
      settings.put(Setting.TRANSPORT, transport);
    }
    if (metricsPort != null) {
      int most = MAX_PORT - (ranks - 1);
      if (metricsPort < 1 || metricsPort > most) {
        throw new LaunchException(
            "--metrics-port is %s, but for %s ranks must be from 1 to %s"
                .formatted(metricsPort, ranks, most));
      }
      settings.put(Setting.METRICS_PORT, metricsPort.toString());
    }
    if (report != null) {
      if (report.isBlank()) {
        throw new LaunchException("--report is empty; give a directory");
      }
      settings.put(Setting.REPORT, report);
    }
    return settings;
  }

  boolean hasJvmOptions() {
    return !jvmOptions.isEmpty();
  }

  /** Later ones win: the heap's share, then bin/oriel's defaults and JAVA_OPTS, then -J. */
  List<String> jvmOptions(int ranks) {
    List<String> options = new ArrayList<>();
    options.add("-XX:MaxRAMPercentage=" + Math.min(HEAP_PERCENT, HEAPS_PERCENT / ranks));
    Pattern.compile("\\S+")
        .matcher(System.getProperty("launcher.rank.options", ""))
        .results()
        .forEach(option -> options.add(option.group()));
    options.addAll(jvmOptions);
    String cache = System.getProperty("launcher.rank.cache");
    // The JVM refuses to start with both a cache and the user's own class sharing.
    if (cache != null && options.stream().noneMatch(OWN_SHARING.asPredicate())) {
      options.addAll(0, List.of("-XX:AOTCache=" + cache, "-Xlog:aot=off"));
    }
    return options;
  }
}

package io.oriel.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.oriel.monitoring.Report.Traffic;
import io.oriel.monitoring.Report.WindowTotals;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Writes report.html: one file with no script, which fetches nothing. */
final class ReportPage {
  private static final int MAX_WINDOWS = 20;
  private static final int MAX_PAIRS = 8;
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  private ReportPage() {}

  static String of(Report report) throws IOException {
    Map<String, String> parts =
        Map.of(
            "summary", summary(report),
            "fallbacks", fallbacks(report),
            "heat", HeatMap.of(report),
            "windows", windows(report),
            "pairs", pairs(report),
            "sizes", bars("sizes", "Operation size", report.sizes(), Scale.SIZE, Markup::bytes),
            "waits", waits(report));
    try (InputStream page = requireNonNull(ReportPage.class.getResourceAsStream("report.html"))) {
      // One pass, so that a window's name is never taken for a slot.
      return SLOT.matcher(new String(page.readAllBytes(), UTF_8))
          .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(parts.get(slot.group(1)))));
    }
  }

  private static String summary(Report report) {
    List<Traffic> traffic = report.traffic();
    return "Ranks: %s · One-sided operations: %s (%s) · Messages: %s (%s)"
        .formatted(
            Markup.count(report.ranks()),
            Markup.count(traffic.stream().mapToLong(Traffic::operations).sum()),
            Markup.bytes(traffic.stream().mapToDouble(Traffic::rmaBytes).sum()),
            Markup.count(traffic.stream().mapToLong(Traffic::messages).sum()),
            Markup.bytes(traffic.stream().mapToDouble(Traffic::messageBytes).sum()));
  }

  private static String fallbacks(Report report) {
    return report.fallbacks().stream()
        .limit(RankCounts.MAX_REASONS)
        .map(text -> "<p class=\"warning\">Fell back from " + Markup.escape(text) + "</p>\n")
        .collect(Collectors.joining());
  }

  private static String windows(Report report) {
    List<List<String>> rows =
        report.windows().stream()
            .sorted(
                Comparator.comparingLong(WindowTotals::bytes)
                    .thenComparingLong(WindowTotals::synchronizations)
                    .reversed()
                    .thenComparing(WindowTotals::name))
            .limit(MAX_WINDOWS)
            .map(
                window ->
                    List.of(
                        window.name(),
                        window.transport(),
                        Markup.bytes((double) window.bytes()),
                        Markup.count(window.operations()),
                        Markup.count(window.synchronizations()),
                        Markup.count(window.contended()),
                        Markup.time((double) window.waitNanos())))
            .toList();
    List<String> heads =
        List.of("Window", "Transport", "Bytes", "Operations", "Syncs", "Contended", "Waited");
    return Markup.table("windows", heads, rows)
        + (report.windows().size() > MAX_WINDOWS ? "<p>metrics.prom has the rest.</p>" : "");
  }

  private static String pairs(Report report) {
    List<List<String>> rows =
        report.traffic().stream()
            .filter(pair -> pair.calls() > 0)
            .sorted(Comparator.comparingLong(Traffic::bytes).reversed())
            .limit(MAX_PAIRS)
            .map(
                pair ->
                    List.of(
                        pair.origin() + " → " + pair.target(),
                        Markup.bytes((double) pair.bytes()),
                        Markup.count(pair.operations()),
                        Markup.count(pair.messages())))
            .toList();
    return Markup.table("pairs", List.of("Ranks", "Bytes", "Operations", "Messages"), rows);
  }

  private static String waits(Report report) {
    StringBuilder charts = new StringBuilder();
    report
        .waits()
        .forEach(
            (wait, counts) -> {
              String title = wait == Wait.PSCW ? "start, complete and await" : wait.label();
              charts.append(
                  bars(
                      wait.label(),
                      "Time in " + title,
                      counts,
                      Scale.TIME,
                      s -> Markup.time(s * 1e9)));
            });
    return charts.toString();
  }

  /** The buckets from the first that is used to the last; nothing if none is. */
  private static String bars(
      String id, String title, long[] counts, Scale scale, DoubleFunction<String> unit) {
    int[] used = IntStream.range(0, counts.length).filter(at -> counts[at] > 0).toArray();
    if (used.length == 0) {
      return "";
    }
    long most = LongStream.of(counts).max().orElseThrow();
    StringBuilder chart =
        new StringBuilder(
            "<div><h3>%s</h3><table class=\"bars\" id=\"%s\">\n".formatted(title, id));
    for (int bucket = used[0]; bucket <= used[used.length - 1]; bucket++) {
      String bound =
          bucket < counts.length - 1
              ? "≤ " + unit.apply(scale.upperBound(bucket))
              : "&gt; " + unit.apply(scale.upperBound(bucket - 1));
      chart.append(
          "<tr><td>%s</td><td><div style=\"width:%s%%\"></div></td><td>%s</td></tr>\n"
              .formatted(
                  bound,
                  (int) Math.ceil(100.0 * (double) counts[bucket] / (double) most),
                  Markup.count(counts[bucket])));
    }
    return chart.append("</table></div>\n").toString();
  }
}

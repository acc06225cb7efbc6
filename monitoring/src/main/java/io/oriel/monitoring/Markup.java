package io.oriel.monitoring;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Text and numbers for the report's page, the same in every locale. */
final class Markup {
  private static final MathContext DIGITS = new MathContext(3);
  private static final List<String> BYTE_UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");
  private static final List<String> TIME_UNITS = List.of("ns", "µs", "ms", "s");

  private Markup() {}

  static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }

  static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  static String bytes(double bytes) {
    return scaled(bytes, 1024, BYTE_UNITS);
  }

  static String time(double nanos) {
    return scaled(nanos, 1000, TIME_UNITS);
  }

  /** Escapes every cell. */
  static String table(String id, List<String> heads, List<List<String>> rows) {
    return "<table id=\"%s\">%s%s</table>\n"
        .formatted(
            id,
            row("th", heads),
            rows.stream().map(cells -> row("td", cells)).collect(Collectors.joining()));
  }

  private static String row(String tag, List<String> cells) {
    return cells.stream()
        .map(cell -> "<%s>%s</%s>".formatted(tag, escape(cell), tag))
        .collect(Collectors.joining("", "<tr>", "</tr>\n"));
  }

  private static String scaled(double amount, int step, List<String> units) {
    int unit = 0;
    double left = amount;
    for (; left >= step && unit < units.size() - 1; unit++) {
      left /= step;
    }
    BigDecimal rounded =
        left >= 100 ? BigDecimal.valueOf(Math.round(left)) : BigDecimal.valueOf(left).round(DIGITS);
    return rounded.stripTrailingZeros().toPlainString() + " " + units.get(unit);
  }
}

package io.oriel.monitoring;

import io.oriel.monitoring.Report.Traffic;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Draws the bytes between every two ranks as SVG, on a logarithmic scale. */
final class HeatMap {
  private static final List<String> COLOURS =
      List.of(
          "#f6c445", "#f5a53a", "#ee8434", "#e06236", "#c03c3e", "#962653", "#621a5c", "#2c1250");
  private static final int SIDE = 512;
  private static final int MARGIN = 48;
  private static final int MAX_TICKS = 16;

  /** Up to this many ranks, a cell has room for its figure. */
  private static final int MAX_LABELLED = 8;

  /** Up to this many ranks, a cell is large enough to point at. */
  private static final int MAX_TITLED = 64;

  private final int ranks;
  private final List<Traffic> used;
  private final LongSummaryStatistics range;
  private final double cell;
  private final StringBuilder svg = new StringBuilder();

  private HeatMap(Report report) {
    ranks = report.ranks();
    used = report.traffic().stream().filter(pair -> pair.bytes() > 0).toList();
    range = used.stream().mapToLong(Traffic::bytes).summaryStatistics();
    cell = (double) SIDE / ranks;
  }

  static String of(Report report) {
    return new HeatMap(report).draw();
  }

  private String draw() {
    svg.append(
        "<svg id=\"heat\" role=\"img\" aria-label=\"Bytes by origin and target\" viewBox=\"%s %s %s %s\">\n"
            .formatted(-MARGIN, -MARGIN, SIDE + MARGIN + 12, SIDE + 2 * MARGIN));
    svg.append("<rect width=\"%s\" height=\"%s\" fill=\"#f1f3f5\"/>\n".formatted(SIDE, SIDE));
    cells();
    if (ranks <= MAX_LABELLED) {
      for (Traffic pair : used) {
        String style = level(pair) < COLOURS.size() / 2 ? "dark" : "light";
        text(
            middle(pair.target()),
            middle(pair.origin()),
            style,
            Markup.bytes((double) pair.bytes()));
      }
    }
    axes();
    if (!used.isEmpty()) {
      legend();
    }
    return svg.append("</svg>\n").toString();
  }

  private void cells() {
    svg.append("<g transform=\"scale(%s)\" shape-rendering=\"crispEdges\">\n".formatted(cell));
    if (ranks <= MAX_TITLED) {
      used.forEach(this::titledCell);
    } else {
      // One path for each colour keeps a million cells light enough for a browser.
      used.stream()
          .collect(Collectors.groupingBy(this::level, TreeMap::new, Collectors.toList()))
          .forEach(this::path);
    }
    svg.append("</g>\n");
  }

  private void titledCell(Traffic pair) {
    svg.append(
        """
        <rect x="%s.02" y="%s.02" width=".96" height=".96" fill="%s"><title>%s → %s: %s bytes \
        in %s calls</title></rect>
        """
            .formatted(
                pair.target(),
                pair.origin(),
                COLOURS.get(level(pair)),
                pair.origin(),
                pair.target(),
                Markup.count(pair.bytes()),
                Markup.count(pair.calls())));
  }

  private void path(int level, List<Traffic> pairs) {
    svg.append("<path stroke=\"").append(COLOURS.get(level)).append("\" d=\"");
    for (Traffic pair : pairs) {
      svg.append('M').append(pair.target()).append(' ').append(pair.origin()).append(".5h1");
    }
    svg.append("\"/>\n");
  }

  private void axes() {
    int step = 1;
    while (ranks > step * MAX_TICKS) {
      step *= 2;
    }
    for (int rank = 0; rank < ranks; rank += step) {
      text(middle(rank), -11, "tick", Integer.toString(rank));
      text(-16, middle(rank), "tick", Integer.toString(rank));
    }
    text(SIDE / 2.0, -34, "axis", "target rank");
    svg.append("<g transform=\"rotate(-90)\">");
    text(-SIDE / 2.0, -40, "axis", "origin rank");
    svg.append("</g>\n");
  }

  private void legend() {
    int width = 32;
    int left = (SIDE - width * COLOURS.size()) / 2;
    for (int level = 0; level < COLOURS.size(); level++) {
      svg.append(
          "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"12\" fill=\"%s\"/>\n"
              .formatted(left + level * width, SIDE + 18, width, COLOURS.get(level)));
    }
    text(left - 36, SIDE + 24, "tick", Markup.bytes(least()));
    text(SIDE - left + 36, SIDE + 24, "tick", Markup.bytes((double) range.getMax()));
  }

  /** The scale spans at least a factor of 4, so that nearly even traffic looks even. */
  private double least() {
    return Math.min((double) range.getMin(), (double) range.getMax() / 4);
  }

  private int level(Traffic pair) {
    double share =
        Math.log((double) pair.bytes() / least()) / Math.log((double) range.getMax() / least());
    return Math.min((int) (share * COLOURS.size()), COLOURS.size() - 1);
  }

  private double middle(int rank) {
    return (rank + 0.5) * cell;
  }

  private void text(double x, double y, String style, String text) {
    svg.append("<text x=\"%s\" y=\"%s\" class=\"%s\">%s</text>\n".formatted(x, y, style, text));
  }
}

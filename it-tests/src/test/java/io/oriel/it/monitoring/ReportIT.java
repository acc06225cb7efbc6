package io.oriel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.awt.image.BufferedImage;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports of real jobs, as Chromium shows them. The screenshots stay in it-tests/target. */
class ReportIT {
  private static final int HOTTEST = 0xFF2C1250;
  private static final List<String> AWKWARD_NAMES =
      List.of(
          "</script></td><img src=x onerror=alert(1)>",
          "=cmd|' /C calc'!A0",
          "a\"b\\c\n# HELP d\re",
          "{{heat}} $1 &amp;",
          "(other)",
          "lone\uD800",
          "lone\uDC00",
          "");

  @TempDir Path directory;
  @TempDir Path profile;

  @Test
  void namesStayTextAndAnOldReportIsReplaced() throws Exception {
    Files.writeString(directory.resolve("report.html"), "old");
    run(4, world -> AWKWARD_NAMES.forEach(name -> ring(world, name)));
    assertThat(directory.toFile().list())
        .containsExactlyInAnyOrder("metrics.prom", "traffic.csv", "report.html");
    Tools.checkMetrics(directory.resolve("metrics.prom"));
    List<String> samples =
        List.of(Files.readString(directory.resolve("metrics.prom")).split("\n", -1));
    assertThat(samples).doesNotHaveDuplicates();
    assertThat(samples)
        .contains(
            "oriel_sync_calls_total{call=\"fence\",rank=\"3\",window=\"lone\uFFFD\"} 4.0",
            "oriel_sync_calls_total{call=\"fence\",rank=\"0\",window=\"a\\\"b\\\\c\\n# HELP d\re\"} 2.0");
    assertThat(Files.readAllLines(directory.resolve("traffic.csv")).subList(1, 17))
        .allMatch(line -> line.matches("[0-9,]+"))
        .contains("3,0,8,32768,0,0");
    assertThat(render(4))
        .doesNotContain("<img", "<script")
        .contains(
            "<td>&lt;/script&gt;&lt;/td&gt;&lt;img src=x onerror=alert(1)&gt;</td>",
            "<td>=cmd|' /C calc'!A0</td>",
            "<td>{{heat}} $1 &amp;amp;</td>",
            "<td>\\(other)</td>",
            "<title>3 → 0: 32,768 bytes in 8 calls</title>",
            "id=\"sizes\"",
            "id=\"fence\"");
  }

  @Test
  void aLargeJobKeepsItsFullMatrix() throws Exception {
    int ranks = 256;
    run(ranks, world -> ring(world, "halo"));
    List<String> matrix = Files.readAllLines(directory.resolve("traffic.csv"));
    assertThat(matrix).hasSize(1 + ranks * ranks).contains("255,0,1,4096,0,0", "7,135,1,8,0,0");
    assertThat(matrix).filteredOn(line -> !line.endsWith(",0,0,0,0")).hasSize(1 + 2 * ranks);
    assertThat(render(ranks)).contains("Ranks: 256 · One-sided operations: 512 (1 MiB)");
  }

  private void run(int ranks, Job.Body body) {
    JobOptions options = JobOptions.defaults().withSetting("ORIEL_REPORT", directory.toString());
    Job.runInProcess(ranks, _ -> options, body);
  }

  /** A large put to the next rank, and a small one to the farthest. */
  private static void ring(Communicator world, String name) {
    try (Window window = world.allocateWindow(4104, WindowOptions.named(name))) {
      window.fence();
      window.put((world.rank() + 1) % world.size(), 0, MemorySegment.ofArray(new byte[4096]));
      int farthest = (world.rank() + world.size() / 2) % world.size();
      window.put(farthest, 4096, MemorySegment.ofArray(new byte[8]));
      window.fence();
    }
  }

  /** Returns the document as Chromium parsed it, having checked that the ring was painted. */
  private String render(int ranks) throws Exception {
    Needs.program("chromium");
    Path picture = Command.ROOT.resolve("it-tests/target/report-" + ranks + ".png");
    Files.deleteIfExists(picture);
    ProcessBuilder chromium =
        Command.of(
            "chromium",
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--user-data-dir=" + profile,
            "--window-size=1280,1100",
            "--screenshot=" + picture,
            "--dump-dom",
            directory.resolve("report.html").toUri().toString());
    if (new UnixSystem().getUid() == 0) {
      chromium.command().add(1, "--no-sandbox");
    }
    Command.Result result = Command.run(chromium, Oriel.LIMIT);
    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out()).doesNotContain("http://", "https://");
    BufferedImage image = ImageIO.read(picture.toFile());
    // The ring crosses nearly every row of the map, which is 512 pixels high.
    assertThat(IntStream.range(0, image.getHeight()).filter(y -> hasHottest(image, y)).count())
        .isBetween(480L, 540L);
    return result.out();
  }

  private static boolean hasHottest(BufferedImage image, int y) {
    return IntStream.range(0, image.getWidth()).anyMatch(x -> image.getRGB(x, y) == HOTTEST);
  }
}

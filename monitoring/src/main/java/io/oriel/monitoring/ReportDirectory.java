package io.oriel.monitoring;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where rank 0 puts the report. A reader sees each file whole: the old one or the new one. */
final class ReportDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(ReportDirectory.class);

  private interface Format {
    void write(Report report, Writer out) throws IOException;
  }

  private static final Map<String, Format> FILES =
      Map.of(
          "metrics.prom", Report::writeMetrics,
          "traffic.csv", Report::writeTraffic,
          "report.html", (report, out) -> out.write(ReportPage.of(report)));

  private final Path directory;

  private ReportDirectory(Path directory) {
    this.directory = directory;
  }

  /** Creates the directory and tries it, so that a mistake shows before the job has run. */
  static ReportDirectory open(String name) {
    try {
      ReportDirectory opened = new ReportDirectory(Path.of(name).toAbsolutePath());
      opened.check();
      return opened;
    } catch (IOException | InvalidPathException e) {
      throw new OrielException(
          ErrorClass.ARG,
          ("cannot write a report to %s: %s;"
                  + " give --report or ORIEL_REPORT a directory that rank 0 can write to")
              .formatted(
                  name, e instanceof AccessDeniedException ? "permission denied" : e.getMessage()),
          e);
    }
  }

  /** The job's work is done, so a failure here is logged and no more. */
  void write(Report report) {
    FILES.forEach(
        (name, format) -> {
          try {
            replace(name, format, report);
          } catch (IOException e) {
            LOG.error("cannot write {}: {}", directory.resolve(name), e.toString());
          }
        });
  }

  private void check() throws IOException {
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new IOException("it is not a directory");
    }
    Files.createDirectories(directory);
    Files.delete(Files.createFile(scratch()));
    for (String name : FILES.keySet()) {
      if (Files.isDirectory(directory.resolve(name))) {
        throw new IOException(directory.resolve(name) + " is a directory");
      }
    }
  }

  private void replace(String name, Format format, Report report) throws IOException {
    Path scratch = scratch();
    try {
      try (Writer out = Files.newBufferedWriter(scratch, StandardOpenOption.CREATE_NEW)) {
        format.write(report, out);
      }
      Files.move(scratch, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(scratch);
    }
  }

  /** Not a temporary file of the JDK's, which only its owner could read. */
  private Path scratch() {
    return directory.resolve(".oriel-" + UUID.randomUUID());
  }
}

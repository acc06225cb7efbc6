package io.oriel.launcher.rank;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * How one rank tells the launcher where it stands: by files in the job's directory, which outlive
 * the rank and leave its output alone. The rank writes and the launcher reads.
 */
public final class RankFiles {
  private final Path joining;
  private final Path joined;
  private final Path thrown;

  public RankFiles(Path directory, int rank) {
    joining = directory.resolve(rank + ".joining");
    joined = directory.resolve(rank + ".joined");
    thrown = directory.resolve(rank + ".thrown");
  }

  /** Whether the rank is waiting for the others to join. */
  public boolean isJoining() {
    return Files.exists(joining);
  }

  /** Whether the rank has joined and not finished. */
  public boolean isJoined() {
    return Files.exists(joined);
  }

  public Optional<Thrown> thrown() throws IOException {
    return Files.exists(thrown)
        ? Optional.of(Thrown.parse(Files.readString(thrown)))
        : Optional.empty();
  }

  void setJoining(boolean value) {
    mark(joining, value);
  }

  void setJoined(boolean value) {
    mark(joined, value);
  }

  /** Keeps the first report only. Without the file, the text goes to stderr. */
  synchronized void report(Thrown report) {
    if (Files.exists(thrown)) {
      return;
    }
    try {
      Path draft = Files.write(Path.of(thrown + ".draft"), report.format().getBytes(UTF_8));
      Files.move(draft, thrown, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      System.err.print(report.text());
    }
  }

  private static void mark(Path file, boolean value) {
    try {
      if (value) {
        Files.write(file, new byte[0]);
      } else {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

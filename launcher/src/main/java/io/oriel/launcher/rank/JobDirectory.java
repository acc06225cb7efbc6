package io.oriel.launcher.rank;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;

/** The owner-only temporary directory of one job. */
public record JobDirectory(Path path) {
  /** Leaves room for the socket's name within the 104 bytes that any Unix allows its path. */
  private static final int MAX_PARENT_BYTES = 64;

  private static final int SECRET_BYTES = 32;

  /** In TMPDIR, if that is short enough. */
  public static JobDirectory create() {
    String wanted = System.getenv().getOrDefault("TMPDIR", "");
    boolean usable = wanted.startsWith("/") && wanted.getBytes(UTF_8).length <= MAX_PARENT_BYTES;
    Path parent = Path.of(usable ? wanted : "/tmp");
    try {
      return new JobDirectory(Files.createTempDirectory(parent, "oriel-"));
    } catch (IOException e) {
      throw new LaunchException(
          "cannot make a directory in %s; set TMPDIR to a writable one (%s)".formatted(parent, e));
    }
  }

  public Path socket() {
    return path.resolve("socket");
  }

  public Path classes() {
    return path.resolve("classes");
  }

  public RankFiles rank(int rank) {
    return new RankFiles(path, rank);
  }

  /** Returns the file of a new secret. */
  public Path writeSecret() throws IOException {
    byte[] secret = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    Path file =
        Files.createFile(
            path.resolve("secret"),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    return Files.writeString(file, HexFormat.of().formatHex(secret));
  }

  /** Several processes may do this at once, so a file that is gone already is no error. */
  public void delete() {
    delete(path.toFile());
  }

  private static void delete(File file) {
    File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
    if (children != null) {
      for (File child : children) {
        delete(child);
      }
    }
    file.delete();
  }
}

package io.oriel.engine.control;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Reads the file that all ranks of a job share. */
final class SecretFile {
  private static final int MIN_BYTES = 16;
  private static final int MAX_BYTES = 4096;
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> MOUNTED =
      PosixFilePermissions.fromString("rwxr-----");

  private SecretFile() {}

  static JobSecret read(Path file) {
    byte[] content;
    try (InputStream in = Files.newInputStream(file)) {
      if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(file);
        if (!(isMounted(file) ? MOUNTED : OWNER_ONLY).containsAll(permissions)) {
          throw refused(file, "is open to others: " + PosixFilePermissions.toString(permissions));
        }
      }
      content = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw refused(file, "cannot be read: " + e);
    }
    if (content.length > MAX_BYTES) {
      throw refused(file, "is longer than " + MAX_BYTES + " bytes");
    }
    // Latin-1 maps every byte to itself, so a binary secret survives.
    byte[] key = new String(content, ISO_8859_1).strip().getBytes(ISO_8859_1);
    if (key.length < MIN_BYTES) {
      throw refused(file, "holds " + key.length + " bytes, but needs at least " + MIN_BYTES);
    }
    return new JobSecret(key);
  }

  /**
   * Kubernetes gives a secret to a pod's user by letting its group read a read-only file of root's.
   */
  private static boolean isMounted(Path file) throws IOException {
    return Files.getAttribute(file, "unix:uid").equals(0) && !Files.isWritable(file);
  }

  private static OrielException refused(Path file, String problem) {
    return new OrielException(
        ErrorClass.ARG,
        ("%s \"%s\" %s. Make a new file that only its owner can read, and give it to every rank:"
                + " (umask 077; head -c 32 /dev/urandom | base64 > FILE). In Kubernetes, mount it with defaultMode: 0400")
            .formatted(Setting.SECRET_FILE.variable(), file, problem));
  }
}

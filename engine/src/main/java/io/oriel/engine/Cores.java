package io.oriel.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The cores that a host's ranks have between them. Launchers often bind each rank to its own. */
final class Cores {
  private static final String MASK = "Cpus_allowed:";

  private Cores() {}

  /** A bit for each core on which this process may run; none if the system does not say. */
  static BigInteger allowed() {
    try {
      // The process's name is in there too, and may be any bytes.
      return Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1).stream()
          .filter(line -> line.startsWith(MASK))
          .map(line -> new BigInteger(line.substring(MASK.length()).strip().replace(",", ""), 16))
          .findFirst()
          .orElse(BigInteger.ZERO);
    } catch (IOException notLinux) {
      return BigInteger.ZERO;
    }
  }

  /** Where the JVM counts fewer processors than its mask has, a quota limits it, and stands. */
  static int among(List<BigInteger> masks, BigInteger own, int processors) {
    int all = masks.stream().reduce(own, BigInteger::or).bitCount();
    return processors < own.bitCount() ? processors : Math.max(processors, all);
  }
}

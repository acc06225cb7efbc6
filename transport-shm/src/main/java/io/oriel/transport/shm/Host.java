package io.oriel.transport.shm;

import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What decides whether two processes can map each other's memory, and how much of it. */
final class Host {
  static final Path SHM_DIRECTORY = Path.of("/dev/shm");

  private static final Path SELF = Path.of("/proc/self");
  private static final Path CGROUPS = Path.of("/sys/fs/cgroup");

  private static volatile @Nullable String identity;

  private Host() {}

  /**
   * Equal in processes that may open each other's descriptors through /proc. Containers that each
   * have their own /dev/shm count as different hosts.
   */
  static String identity() throws UnavailableException {
    String known = identity;
    if (known == null) {
      known = readIdentity();
      identity = known;
    }
    return known;
  }

  private static String readIdentity() throws UnavailableException {
    if (!Syscall.isSupported()) {
      throw new UnavailableException(
          "shared memory needs Linux on x86-64 or aarch64; use the tcp transport");
    }
    try {
      return String.join(
          " ",
          Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip(),
          namespace("pid"),
          namespace("user"),
          Files.getAttribute(SELF, "unix:uid").toString(),
          Files.getAttribute(SELF, "unix:gid").toString(),
          Files.getAttribute(SHM_DIRECTORY, "unix:dev").toString());
    } catch (IOException e) {
      throw new UnavailableException(
          "shared memory needs /proc and /dev/shm (" + e + "); mount them, or use tcp", e);
    }
  }

  /** The bytes that this process can take before the kernel has to kill something. */
  static long availableMemory() throws IOException {
    List<String> memory = Files.readAllLines(Path.of("/proc/meminfo"));
    long available = 1024 * (figure(memory, "MemAvailable:") + figure(memory, "SwapFree:"));
    for (String line : Files.readAllLines(SELF.resolve("cgroup"))) {
      if (line.startsWith("0::/")) {
        available = Math.min(available, roomInGroup(CGROUPS, line.substring("0::/".length())));
      }
    }
    return available;
  }

  /** The least room under the limits of a version 2 control group and those above it. */
  static long roomInGroup(Path root, String name) throws IOException {
    long room = Long.MAX_VALUE;
    for (Path group = root.resolve(name).normalize();
        group != null && group.startsWith(root);
        group = group.getParent()) {
      Path limitFile = group.resolve("memory.max");
      String limit = Files.isReadable(limitFile) ? Files.readString(limitFile).strip() : "max";
      if (!limit.equals("max")) {
        List<String> use = Files.readAllLines(group.resolve("memory.stat"));
        room = Math.min(room, Long.parseLong(limit) - figure(use, "anon ") - figure(use, "shmem "));
      }
    }
    return Math.max(0, room);
  }

  /** A kernel that is built without a kind of namespace has no link for it. */
  private static String namespace(String kind) throws IOException {
    Path link = SELF.resolve("ns").resolve(kind);
    return Files.isSymbolicLink(link) ? Files.readSymbolicLink(link).toString() : kind;
  }

  private static long figure(List<String> lines, String label) throws IOException {
    for (String line : lines) {
      if (line.startsWith(label)) {
        return Long.parseLong(line.substring(label.length()).replace("kB", "").strip());
      }
    }
    throw new IOException("the kernel does not report " + label.strip());
  }
}

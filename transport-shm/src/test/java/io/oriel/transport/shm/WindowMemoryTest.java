package io.oriel.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.oriel.spi.MappedMemory;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class WindowMemoryTest {
  private final MappedMemory memory = new ShmProvider().mappedMemory().orElseThrow();

  @Test
  void mappingsShareZeroedPagesAndOutliveTheOffer() throws Exception {
    try (Arena arena = Arena.ofShared()) {
      MemorySegment ours;
      MemorySegment theirs;
      Thread.currentThread().interrupt();
      try (var offer = memory.create(10_001, arena)) {
        ours = offer.memory();
        theirs = memory.map(offer.descriptor(), arena);
        assertThat(Thread.interrupted()).isTrue();
        Path file = Path.of(SharedFile.Reference.decode(offer.descriptor()).path());
        assertThat(Files.getAttribute(file, "unix:nlink")).isEqualTo(0);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
            .isEqualTo("rw-------");
      }
      assertThat(openFiles()).noneMatch(name -> name.startsWith("/dev/shm/"));
      assertThat(theirs.toArray(JAVA_BYTE)).hasSize(10_001).containsOnly(0);
      ours.set(JAVA_BYTE, 10_000, (byte) 7);
      assertThat(theirs.get(JAVA_BYTE, 10_000)).isEqualTo((byte) 7);
    }
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain("/dev/shm/");
  }

  @Test
  void sizesAboveTwoGibibytesWork() throws Exception {
    long bytes = (2L << 30) + 4096;
    assumeTrue(
        Math.min(Host.SHM_DIRECTORY.toFile().getUsableSpace(), Host.availableMemory()) > 2 * bytes,
        "needs 4 GiB free in /dev/shm");
    try (Arena arena = Arena.ofConfined();
        var offer = memory.create(bytes, arena)) {
      offer.memory().set(JAVA_LONG, bytes - 8, 42);
      assertThat(memory.map(offer.descriptor(), arena).get(JAVA_LONG, bytes - 8)).isEqualTo(42);
    }
  }

  @Test
  void moreThanIsFreeIsRefusedWithTheRemedy() throws IOException {
    assertThatThrownBy(() -> memory.create(1L << 50, Arena.global()))
        .isInstanceOf(UnavailableException.class)
        .hasMessageMatching("1125899906842624 bytes .* /dev/shm has \\d+ free; .*--shm-size.*");
    assertThat(openFiles()).noneMatch(name -> name.startsWith("/dev/shm/"));
  }

  @Test
  void anotherHostsMemoryAndAReusedDescriptorAreDeclined() throws Exception {
    try (Arena arena = Arena.ofConfined();
        var first = memory.create(4096, arena);
        var second = memory.create(4096, arena)) {
      var right = SharedFile.Reference.decode(first.descriptor());
      String otherPath = SharedFile.Reference.decode(second.descriptor()).path();
      byte[] remote = new SharedFile.Reference("far", right.path(), right.inode(), 4096).encode();
      byte[] stale =
          new SharedFile.Reference(right.host(), otherPath, right.inode(), 4096).encode();
      assertThatThrownBy(() -> memory.map(remote, arena)).hasMessageContaining("another host");
      assertThatThrownBy(() -> memory.map(stale, arena)).hasMessageContaining("no longer the file");
    }
  }

  @Test
  void tightestControlGroupLimitsTheMemory(@TempDir Path root) throws IOException {
    Path job = Files.createDirectories(root.resolve("job/step")).getParent();
    Files.writeString(job.resolve("step/memory.max"), "max\n");
    Files.writeString(job.resolve("memory.max"), "1000\n");
    Files.writeString(job.resolve("memory.stat"), "anon_thp 9\nanon 100\nfile 700\nshmem 200\n");
    assertThat(Host.roomInGroup(root, "job/step")).isEqualTo(700);
    assertThat(Host.roomInGroup(root, "")).isEqualTo(Long.MAX_VALUE);
  }

  static List<String> openFiles() throws IOException {
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      List<String> names = new ArrayList<>();
      for (Path descriptor : descriptors.toList()) {
        try {
          names.add(Files.readSymbolicLink(descriptor).toString());
        } catch (IOException _) {
          // Closed since the listing.
        }
      }
      return names;
    }
  }
}

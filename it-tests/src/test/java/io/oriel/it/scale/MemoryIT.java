package io.oriel.it.scale;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.it.rdma.Guest;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Measures a rank's memory in a JVM of its own, and holds it to the bound at the stated scale. */
class MemoryIT {
  private static final int RANKS = 5;
  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;

  @ParameterizedTest
  @CsvSource({"tcp, off, 9999", "tcp, on, 9999", "shm, off, 255"})
  void aRankKeepsToItsBound(String transport, String tls, long peers) throws Exception {
    check(new ProcessBuilder(measure(transport, tls)), peers);
  }

  /** Larger jobs have smaller receive buffers. */
  @Test
  void onVerbsToo() throws Exception {
    check(Guest.withVerbs(measure("rdma", "off")), 63);
  }

  private static List<String> measure(String transport, String tls) {
    return Guest.java("-XX:-UseTLAB", "-Doriel.tls=" + tls, MemoryIT.class.getName(), transport);
  }

  private static void check(ProcessBuilder measurement, long peers) throws Exception {
    String[] words = Guest.passes(measurement).out().strip().split(" ", -1);
    long fixed = Long.parseLong(words[1]) * KIB;
    long perPeer = Long.parseLong(words[4]) * KIB;
    long unreceived = Math.max(32 * MIB, 24 * KIB * peers);
    assertThat(perPeer).as("at least the engine's two buffers").isGreaterThan(128 * KIB);
    assertThat(fixed + unreceived + perPeer * peers).isLessThan(64 * MIB + 256 * KIB * peers);
  }

  /** Every pair sends enough to touch all of its buffers. The first job only loads classes. */
  static void main(String[] args) {
    JobOptions options = JobOptions.defaults().withTransport(args[0]);
    Job.runInProcess(2, _ -> options, MemoryIT::talkToAll);
    List<Long> used = new ArrayList<>(List.of(usedBytes()));
    CyclicBarrier measure = new CyclicBarrier(RANKS, () -> used.add(usedBytes()));
    Job.runInProcess(
        RANKS,
        _ -> options,
        world -> {
          measure.await();
          talkToAll(world);
          measure.await();
        });
    System.out.printf(
        "%s: %d KiB and %d KiB per peer%n",
        args[0],
        Math.max(0, used.get(1) - used.get(0)) / RANKS / KIB,
        (used.get(2) - used.get(1)) / RANKS / (RANKS - 1) / KIB);
  }

  private static void talkToAll(Communicator world) {
    MemorySegment out = MemorySegment.ofArray(new byte[8 << 10]);
    MemorySegment in = MemorySegment.ofArray(new byte[8 << 10]);
    int size = world.size();
    for (int step = 1; step < size; step++) {
      for (int i = 0; i < 20; i++) {
        world.sendRecv(
            (world.rank() + step) % size, 0, out, (world.rank() + size - step) % size, 0, in);
      }
    }
  }

  /** The heap, direct buffers, pinned memory, and this process's share of shared memory. */
  private static long usedBytes() {
    try {
      System.gc();
      Thread.sleep(200);
      long direct =
          ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
              .filter(pool -> pool.getName().equals("direct"))
              .mapToLong(BufferPoolMXBean::getMemoryUsed)
              .sum();
      long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      return heap
          + direct
          + procBytes("smaps_rollup", "Pss_Shmem:")
          + procBytes("status", "VmPin:");
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static long procBytes(String file, String key) throws IOException {
    return Files.readAllLines(Path.of("/proc/self", file)).stream()
        .filter(line -> line.startsWith(key))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * KIB)
        .sum();
  }
}

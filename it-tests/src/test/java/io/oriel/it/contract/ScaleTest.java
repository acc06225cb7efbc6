package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.it.contract.Checks.eventually;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.JobOptions;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.it.support.Needs;
import io.oriel.spi.Observer;
import io.oriel.spi.RankInfo;
import io.oriel.spi.Setting;
import io.oriel.spi.Statistic;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Very large windows, very many windows, and what they leave behind. */
class ScaleTest {
  /** A GiB on the host's real transports. Elsewhere the same steps run at a smaller scale. */
  private static long unit(Fabric fabric) {
    if (Checks.SMALL || fabric.isSimulated()) {
      return 4L << 20;
    }
    Needs.that(system().getTotalMemorySize() >= 8L << 30, "this test needs 8 GiB of memory");
    Needs.that(
        !fabric.transport().equals("shm")
            || Path.of("/dev/shm").toFile().getUsableSpace() >= 7L << 30,
        "this test needs 7 GiB free in /dev/shm");
    return 1L << 30;
  }

  @Contract
  void theLastByteOfThreeGibibytes(Fabric fabric) {
    long bytes = 3 * unit(fabric);
    fabric.onWindow(
        2,
        bytes,
        (world, window) -> {
          MemorySegment fetched = zeros(1);
          try (Epoch _ = window.lock(next(world), EXCLUSIVE)) {
            window.put(next(world), bytes - 1, zeros(1).fill((byte) 9));
            window.fetchAndOp(next(world), bytes - 16, Op.SUM, 5L);
            window.fetchAndOp(next(world), bytes - 8, Op.SUM, 6);
            window.flush(next(world));
            window.get(next(world), bytes - 1, fetched);
            refused(ErrorClass.RMA_RANGE, () -> window.put(next(world), bytes, fetched), bytes);
          }
          settle(world, window);
          assertThat(fetched.get(JAVA_BYTE, 0)).isEqualTo((byte) 9);
          assertThat(window.local().get(JAVA_BYTE, bytes - 1)).isEqualTo((byte) 9);
          assertThat(window.local().get(JAVA_INT, bytes - 8)).isEqualTo(6);
          assertThat(longAt(window, bytes - 16)).isEqualTo(5);
          window.free();
        });
  }

  @Contract
  void fiveGibibytesInOneCall(Fabric fabric) throws Throwable {
    long bytes = 5 * unit(fabric);
    // Untouched pages from calloc cost no memory, and the source is only marked here and there.
    MemorySegment address =
        (MemorySegment)
            libc("calloc", FunctionDescriptor.of(ValueLayout.ADDRESS, JAVA_LONG, JAVA_LONG))
                .invoke(bytes, 1L);
    assertThat(address.address()).isNotZero();
    MemorySegment source = address.reinterpret(bytes);
    for (long at = bytes - 8; at >= 0; at -= bytes / 101) {
      source.set(JAVA_LONG_UNALIGNED, at, ~at);
    }
    fabric.run(
        2,
        world -> {
          Window window = fabric.allocate(world, world.rank() * bytes);
          window.fence();
          if (world.rank() == 0) {
            window.put(1, 0, source);
          }
          window.fence();
          if (world.rank() == 1) {
            assertBytes(window.local(), source, "one put");
          }
          window.free();
        });
    libc("free", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS)).invoke(address);
  }

  @Contract
  void manyWindowsComeAndGoAndLeaveNothing(Fabric fabric) throws Exception {
    int live = fabric.isSimulated() ? 300 : scaled(2000, 100);
    int passing = fabric.isSimulated() ? 300 : scaled(10_000, 200);
    // Libraries open some descriptors once and for all.
    fabric.onWindow(2, 8, ScaleTest::touch);
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    long descriptors = descriptors();
    List<Statistic> statistics = new CopyOnWriteArrayList<>();
    Observer reader =
        new Observer() {
          @Override
          public boolean joined(RankInfo rank) {
            statistics.addAll(rank.statistics());
            return false;
          }
        };
    LongSupplier pinned =
        () ->
            statistics.stream()
                .filter(statistic -> statistic.name().endsWith(".registered.bytes"))
                .mapToLong(statistic -> statistic.value().getAsLong())
                .sum();
    fabric.run(
        2,
        _ -> JobOptions.defaults().with(reader),
        world -> {
          churn(fabric, world, 2, 4);
          world.barrier();
          long pinnedBefore = pinned.getAsLong();
          long descriptorsBefore = descriptors();
          world.barrier();
          churn(fabric, world, live, passing);
          // A closed window goes only once the other rank's notice has come.
          eventually(
              () -> pinned.getAsLong() <= pinnedBefore && descriptors() <= descriptorsBefore);
          world.barrier();
        });
    assertThat(descriptors()).isLessThanOrEqualTo(descriptors);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!threads.contains(thread) && !thread.getName().startsWith("ForkJoinPool")) {
        assertThat(thread.join(Duration.ofSeconds(10))).as("%s has ended", thread).isTrue();
      }
    }
  }

  @Contract
  void aRegistrationLimitOnOneRankIsNamedOnAllAndBindsOnlyVerbs(Fabric fabric) {
    String limit = Setting.RDMA_MAX_REGISTERED.variable();
    long bytes = 32 << 20;
    fabric.run(
        2,
        rank -> rank == 1 ? JobOptions.defaults().withSetting(limit, "16m") : JobOptions.defaults(),
        world -> {
          if (fabric.transport().equals("rdma")) {
            refused(ErrorClass.NO_MEM, () -> world.allocateWindow(bytes), "rank 1", limit);
          } else {
            touch(world, fabric.allocate(world, bytes));
          }
          touch(world, fabric.allocate(world, 8));
        });
  }

  private static void churn(Fabric fabric, Communicator world, int live, int passing) {
    List<Window> windows = Stream.generate(() -> fabric.allocate(world, 4096)).limit(live).toList();
    windows.forEach(window -> touch(world, window));
    windows.forEach(Window::close);
    for (int i = 0; i < passing; i++) {
      Window window =
          i % 4 == 0 ? fabric.create(world, nativeCopy(longs(0))) : fabric.allocate(world, 8);
      if (i % 25 == 0) {
        touch(world, window);
      }
      window.free();
    }
  }

  private static void touch(Communicator world, Window window) {
    try (Epoch _ = window.lock(next(world), EXCLUSIVE)) {
      assertThat(window.fetchAndOp(next(world), 0, Op.SUM, 1L)).isZero();
    }
  }

  private static long descriptors() {
    return system().getOpenFileDescriptorCount();
  }

  private static UnixOperatingSystemMXBean system() {
    return (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  }

  private static MethodHandle libc(String name, FunctionDescriptor signature) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
  }
}

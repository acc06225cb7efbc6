package io.oriel.launcher.bench;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Window;
import io.oriel.launcher.bench.Row.Step;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(60)
class WorkloadTest {
  private static final long BYTES = 1 << 20;

  @ParameterizedTest
  @EnumSource(names = {"PUT", "GET", "SUM", "XOR", "FETCH_AND_OP", "COMPARE_AND_SWAP"})
  void oneWrongBitAtTheTargetFailsTheCheck(Step step) {
    Job.runInProcess(
        Bench.RANKS,
        world -> {
          try (Window window = world.allocateWindow(BYTES)) {
            assertThat(passes(world, window, step, 0)).isTrue();
            assertThat(passes(world, window, step, 1L << 52)).isFalse();
          }
        });
  }

  private static boolean passes(Communicator world, Window window, Step step, long flippedBits) {
    Row row = new Row("test", 8, 1, Row.Metric.LATENCY, step);
    Workload work = new Workload(world, window, Arena.ofAuto().allocate(BYTES, 8), row);
    work.prepare();
    // Reads go wrong only if the damage comes before them; writes would repair it.
    iterate(world, window, work);
    if (world.rank() == Workload.TARGET) {
      try (Epoch _ = window.lock(Workload.TARGET, LockMode.EXCLUSIVE)) {
        MemorySegment memory = window.local();
        memory.set(JAVA_LONG, 0, memory.get(JAVA_LONG, 0) ^ flippedBits);
      }
    }
    world.barrier();
    if (step == Step.GET) {
      iterate(world, window, work);
    }
    return work.verify();
  }

  private static void iterate(Communicator world, Window window, Workload work) {
    if (world.rank() == Workload.ORIGIN) {
      try (Epoch _ = window.lock(Workload.TARGET, LockMode.SHARED)) {
        work.iterate(5);
      }
    }
    world.barrier();
  }
}

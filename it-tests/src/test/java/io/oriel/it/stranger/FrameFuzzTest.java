package io.oriel.it.stranger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import io.oriel.Assertion;
import io.oriel.Buffer;
import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.transport.tcp.TcpProvider;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/**
 * Rank 0 gets one corrupt frame in a job that uses every protocol. The job may finish or fail with
 * a reason. If the frame still made sense, rank 0 may wait for the true one, and must then abort.
 */
class FrameFuzzTest {
  static final int BYTES = 40_000;

  private static final int GUARD_BYTES = 64 << 10;
  private static final byte GUARD = 0x5a;
  private static final Duration STALL = Duration.ofMillis(150);
  private static final Duration HANG = Duration.ofMinutes(1);

  /** A window and a buffer, with guards around and between them. */
  private final MemorySegment memory = Arena.ofAuto().allocate(2 * BYTES + 3 * GUARD_BYTES, 8);

  @Test
  void aCorruptFrameBreaksNothingButTheJob() throws Exception {
    Corruption none = new Corruption();
    run(none);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    MemorySegment guard = Arena.ofAuto().allocate(GUARD_BYTES).fill(GUARD);
    List<String> unexplained = new ArrayList<>();
    int refused = 0;
    int first = Integer.getInteger("fuzz.seed", 0);
    for (int seed = first; seed < first + Integer.getInteger("fuzz.rounds", 200); seed++) {
      Corruption corruption = new Corruption(seed, none.frames());
      long before = threads.getTotalThreadAllocatedBytes();
      Throwable thrown = outcome(corruption);
      String what = "-Dfuzz.seed=" + seed + ", " + corruption.applied.getNow("no change");
      if (thrown != null && !(thrown.getCause() instanceof InterruptedException)) {
        if (!(thrown instanceof OrielException) || thrown.getMessage().contains("java.")) {
          unexplained.add(what + ": " + thrown + " at " + thrown.getStackTrace()[0] + "\n");
        }
        refused += thrown.toString().contains("rank 1 failed: it sent a malformed frame") ? 1 : 0;
      }
      assertThat(threads.getTotalThreadAllocatedBytes() - before).as(what).isLessThan(64 << 20);
      for (long at = 0; at < memory.byteSize(); at += GUARD_BYTES + BYTES) {
        assertThat(memory.asSlice(at, GUARD_BYTES).mismatch(guard)).as(what).isEqualTo(-1);
      }
    }
    assertThat(unexplained).isEmpty();
    assertThat(refused).as("frames refused as malformed").isPositive();
  }

  private Throwable outcome(Corruption corruption) throws Exception {
    CompletableFuture<Throwable> ended = new CompletableFuture<>();
    Thread caller =
        Thread.ofPlatform()
            .daemon()
            .start(() -> ended.complete(catchThrowable(() -> run(corruption))));
    CompletableFuture.anyOf(ended, corruption.applied).get(HANG.toSeconds(), TimeUnit.SECONDS);
    if (!caller.join(STALL)) {
      caller.interrupt();
    }
    return ended.get(HANG.toSeconds(), TimeUnit.SECONDS);
  }

  private void run(Corruption corruption) {
    memory.fill(GUARD);
    Job.runInProcess(
        2,
        rank ->
            new Tap(new TcpProvider(), (_, link) -> rank == 0 ? corruption.of(link) : link)
                .options(),
        world -> {
          MemorySegment own =
              world.rank() == 0 ? memory : Arena.ofAuto().allocate(memory.byteSize(), 8);
          Window window =
              world.createWindow(own.asSlice(GUARD_BYTES, BYTES), WindowOptions.defaults());
          useEveryProtocol(world, window, own.asSlice(2 * GUARD_BYTES + BYTES, BYTES));
        });
  }

  private static void useEveryProtocol(Communicator world, Window window, MemorySegment buffer) {
    int peer = 1 - world.rank();
    MemorySegment few = buffer.asSlice(0, 64);
    window.fence();
    window.put(peer, 8, few);
    window.put(peer, 128, 1, Datatype.LONG.vector(4, 2, 5), Buffer.of(few, 8, Datatype.LONG));
    window.accumulate(peer, BYTES - 64, Op.SUM, Datatype.LONG, few);
    window.fence(Assertion.NOSUCCEED);
    window.lock(peer, LockMode.EXCLUSIVE);
    window.put(peer, 0, buffer);
    window.flush(peer);
    window.get(peer, 0, buffer);
    window.flush(peer);
    window.getAccumulate(peer, 0, Op.MAX, Datatype.INT, few, buffer.asSlice(BYTES - 64));
    window.compareAndSwap(peer, BYTES - 8, 0L, 1L);
    window.unlock(peer);
    world.barrier();
    window.post(world.group().include(peer));
    window.start(world.group().include(peer)).close();
    window.await();
    world.sendRecv(peer, 0, few, peer, 0, buffer.asSlice(BYTES - 64));
    world.sendRecv(peer, 0, buffer.asSlice(0, BYTES / 2), peer, 0, buffer.asSlice(BYTES / 2));
    window.free();
  }
}

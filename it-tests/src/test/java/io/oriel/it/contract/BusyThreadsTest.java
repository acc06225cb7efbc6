package io.oriel.it.contract;

import static io.oriel.it.contract.Checks.assertNames;
import static io.oriel.it.contract.Checks.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that are blocked or polling must not keep the rank's other threads from going on. */
class BusyThreadsTest {
  @Contract
  void closeDoesNotWaitForAThreadThatWaitsForAPeer(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = fabric.allocate(world, 8);
          Group peer = world.group().exclude(world.rank());
          if (world.rank() == 1) {
            world.barrier();
            window.start(peer).close();
            window.free();
            return;
          }
          window.post(peer);
          CompletableFuture<Void> exposure =
              CompletableFuture.runAsync(window::await, Thread.ofPlatform()::start);
          eventually(() -> catchThrowable(window::test) != null);
          assertNames(catchThrowable(window::test), ErrorClass.RMA_SYNC, "another thread");
          window.close();
          world.barrier();
          exposure.join();
        });
  }

  @Contract
  void flushAllDoesNotWaitForAnotherThreadsLock(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          if (world.rank() == 1) {
            world.barrier();
            try (Epoch _ = window.lock(1, LockMode.EXCLUSIVE)) {
              world.barrier();
              world.barrier();
            }
            return;
          }
          try (Epoch _ = window.lock(1, LockMode.SHARED)) {
            window.put(1, 0, Data.longs(1));
          }
          world.barrier();
          world.barrier();
          window.lock(0, LockMode.SHARED);
          CompletableFuture<Epoch> queued =
              CompletableFuture.supplyAsync(
                  () -> window.lock(1, LockMode.SHARED), Thread.ofPlatform()::start);
          Thread.sleep(200);
          window.flushAll();
          window.flushLocalAll();
          assertThat(queued).isNotDone();
          world.barrier();
          queued.join().close();
        });
  }

  @Contract
  void virtualThreadsThatPollLetOthersRun(Fabric fabric) {
    int pollers = 2 * Runtime.getRuntime().availableProcessors();
    fabric.onWindow(
        1,
        8,
        (_, window) -> {
          window.lockAll();
          List<CompletableFuture<Void>> polling = new ArrayList<>();
          AtomicInteger started = new AtomicInteger();
          for (int i = 0; i < pollers; i++) {
            Runnable poll =
                () -> {
                  if (started.incrementAndGet() == pollers) {
                    window.fetchAndOp(0, 0, Op.REPLACE, 1L);
                  }
                  while (window.fetchAndOp(0, 0, Op.NO_OP, 0L) == 0) {}
                };
            polling.add(CompletableFuture.runAsync(poll, Thread::startVirtualThread));
          }
          polling.forEach(CompletableFuture::join);
          assertThat(started).hasValue(pollers);
        });
  }
}

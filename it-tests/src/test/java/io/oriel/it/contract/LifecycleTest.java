package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.it.contract.Checks.assertNames;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** How windows and jobs end, in good order and otherwise. */
class LifecycleTest {
  @Contract
  void closeWaitsForNobodyAndTheMemoryStaysServed(Fabric fabric) {
    CountDownLatch closed = new CountDownLatch(1);
    fabric.onWindow(
        2,
        16,
        (world, window) -> {
          if (world.rank() == 0) {
            window.local().set(JAVA_LONG, 0, 42);
            window.close();
            closed.countDown();
            return;
          }
          closed.await();
          try (Epoch _ = window.lock(0, EXCLUSIVE)) {
            assertThat(window.fetchAndOp(0, 0, Op.SUM, 1L)).isEqualTo(42);
            window.fetchAndOp(0, 8, Op.SUM, 1.5);
            assertThat(window.fetchAndOp(0, 8, Op.NO_OP, 0.0)).isEqualTo(1.5);
          }
        });
  }

  @Contract
  void closeCompletesOperationsAndReleasesLocks(Fabric fabric) {
    fabric.onWindow(
        3,
        24,
        (world, window) -> {
          window.local().set(JAVA_LONG, 0, 42);
          settle(world, window);
          if (world.rank() > 0) {
            MemorySegment result = longs(0);
            Epoch open = world.rank() == 1 ? window.lock(0, EXCLUSIVE) : window.lockAll();
            window.put(0, 8L * world.rank(), longs(world.rank()));
            window.get(0, 0, result);
            window.close();
            open.close();
            assertThat(longsOf(result)).containsExactly(42);
          }
          world.barrier();
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(0, EXCLUSIVE)) {
              assertThat(longsOf(window.local())).containsExactly(42, 1, 2);
            }
          }
        });
  }

  @Contract
  void freeReturnsOnlyWhenNobodyCanTouchTheMemory(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          long[] memory = new long[3];
          Window window = fabric.create(world, longs(memory));
          if (world.rank() > 0) {
            Thread.sleep(30L * world.rank());
            try (Epoch _ = window.lock(0, SHARED)) {
              window.put(0, 8L * world.rank(), longs(world.rank()));
            }
          }
          if (world.rank() == 2) {
            window.close();
          } else {
            window.free();
          }
          assertThat(memory).isEqualTo(world.rank() == 0 ? new long[] {0, 1, 2} : new long[3]);
        });
  }

  @Contract
  void finishClosesWhatIsOpenAndLaterCallsAreErrors(Fabric fabric) {
    Communicator[] worlds = new Communicator[2];
    Window[] windows = new Window[2];
    fabric.run(
        2,
        world -> {
          worlds[world.rank()] = world;
          windows[world.rank()] = fabric.allocate(world, 8);
          windows[world.rank()].lock(0, EXCLUSIVE);
          windows[world.rank()].put(0, 0, longs(1));
          if (world.rank() == 1) {
            windows[1].unlock(0);
          }
        });
    refused(ErrorClass.OTHER, worlds[0]::barrier, "barrier");
    refused(ErrorClass.OTHER, () -> worlds[0].send(1, 0, longs(1)), "send");
    refused(ErrorClass.OTHER, () -> worlds[0].allocateWindow(8), "allocateWindow");
    for (Runnable call :
        List.<Runnable>of(windows[0]::lockAll, () -> windows[0].put(0, 0, longs(1)))) {
      assertThat(catchThrowableOfType(OrielException.class, call::run).errorClass())
          .isEqualTo(ErrorClass.OTHER);
    }
    windows[0].close();
  }

  @Contract
  void anExceptionLeavesTryWithResourcesWhilePeersWait(Fabric fabric) {
    IOException cause = new IOException("the disk is full");
    Throwable failure =
        fabric.failureOf(
            3,
            world -> {
              try (Window window = fabric.allocate(world, 8)) {
                window.fence();
                window.put(next(world), 0, longs(1));
                if (world.rank() == 1) {
                  throw cause;
                }
                window.fence();
              }
            });
    assertThat(failure).isInstanceOf(OrielException.class).cause().isSameAs(cause);
    assertThat(cause).hasNoSuppressedExceptions();
  }

  @Contract
  void survivorsInAFenceLearnWhoFailed(Fabric fabric) {
    checkFailure(
        fabric, false, List.of((_, window) -> window.fence(), (_, window) -> window.fence()));
  }

  @Contract
  void survivorsInEveryOtherWaitLearnWhoFailed(Fabric fabric) {
    checkFailure(
        fabric,
        true,
        List.of(
            (_, window) -> window.lock(0, EXCLUSIVE),
            (_, window) -> {
              window.lock(0, SHARED);
              window.fetchAndOp(0, 0, Op.SUM, 1L);
            },
            (world, _) -> world.recv(ANY_SOURCE, 0, longs(0)),
            (world, _) -> world.barrier(),
            (world, _) -> world.send(0, 0, zeros(1 << 20)),
            (world, _) -> world.probe(0, 1),
            (world, _) -> world.irecv(0, 0, longs(0)).await(),
            (world, _) -> {
              throw (Exception)
                  catchThrowable(world.irecv(0, 0, longs(0)).future()::get).getCause();
            }));
    checkFailure(
        fabric,
        false,
        List.of(
            (world, window) -> window.start(world.group().include(3)),
            (world, window) -> {
              window.post(world.group().include(3));
              window.await();
            },
            (_, window) -> window.free()));
  }

  /** Rank i waits in the i-th way, and one more rank throws, perhaps holding rank 0's lock. */
  private static void checkFailure(
      Fabric fabric, boolean holdsLock, List<Fabric.WindowBody> waits) {
    int victim = waits.size();
    RuntimeException cause = new IllegalStateException("out of cheese");
    CountDownLatch waiting = new CountDownLatch(victim);
    Map<Integer, Optional<Throwable>> verdicts = new ConcurrentHashMap<>();
    Throwable failure =
        fabric.failureOf(
            victim + 1,
            world -> {
              Window window = fabric.allocate(world, 8);
              MemorySegment local = window.local();
              if (world.rank() == victim && holdsLock) {
                window.lock(0, EXCLUSIVE);
                window.fetchAndOp(0, 0, Op.NO_OP, 0L);
              }
              world.barrier();
              if (world.rank() == victim) {
                waiting.await();
                Thread.sleep(50);
                throw cause;
              }
              waiting.countDown();
              Throwable thrown = catchThrowable(() -> waits.get(world.rank()).run(world, window));
              String notice = "rank " + victim + " failed";
              Throwable wrong =
                  catchThrowable(
                      () -> {
                        assertNames(thrown, ErrorClass.PROC_FAILED, notice, "out of cheese");
                        refused(ErrorClass.PROC_FAILED, world::barrier, notice);
                        refused(ErrorClass.PROC_FAILED, () -> world.send(0, 0, longs(1)), notice);
                        assertThat(longsOf(local)).containsExactly(0);
                        window.close();
                      });
              verdicts.put(world.rank(), Optional.ofNullable(wrong));
            });
    assertThat(failure).isSameAs(cause);
    assertThat(verdicts).hasSize(victim).allSatisfy((_, wrong) -> assertThat(wrong).isEmpty());
  }

  @Contract
  void interruptingTheCallerEndsEveryRank(Fabric fabric) {
    AtomicReference<Thread> caller = new AtomicReference<>();
    CountDownLatch ended = new CountDownLatch(2);
    Throwable failure =
        fabric.failureOf(
            2,
            _ -> {
              caller.compareAndSet(null, Thread.currentThread());
              return JobOptions.defaults();
            },
            world -> {
              try {
                world.barrier();
                caller.get().interrupt();
                world.recv(next(world), 0, longs(0));
              } finally {
                ended.countDown();
              }
            });
    assertThat(failure).hasCauseInstanceOf(InterruptedException.class);
    assertThat(Fabric.outcome(() -> assertThat(catchThrowable(ended::await)).isNull())).isNull();
  }

  @Contract
  void aProcessOnItsOwnJoinsFinishesAndAbortsExplicitly(Fabric fabric) {
    Supplier<Job> join = () -> Job.join(fabric.options(JobOptions.defaults(), fabric.network(1)));
    Runnable twoJobs =
        () -> {
          Job first = join.get();
          assertThat(first.world().size()).isOne();
          refused(ErrorClass.OTHER, () -> join.get().finish());
          fabric.allocate(first.world(), 8);
          first.finish();
          first.abort(new IllegalStateException("too late"));
          refused(ErrorClass.OTHER, () -> first.world().barrier());

          Job second = join.get();
          Communicator world = second.world();
          second.abort(new IllegalStateException("out of cheese"));
          second.abort(new IllegalStateException("again"));
          refused(ErrorClass.PROC_FAILED, world::barrier, "rank 0 failed", "out of cheese");
        };
    assertThat(Fabric.outcome(twoJobs)).isNull();
  }
}

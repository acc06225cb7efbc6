package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.it.contract.Checks.eventually;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Buffer;
import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.JobOptions;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import io.oriel.spi.Observer;
import io.oriel.spi.RankInfo;
import io.oriel.spi.WindowInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The observer seam: exactly the user's calls, with their peers and bytes. */
class ObserverTest {
  /** Writes down all that it hears. */
  private static class Recorder implements Observer {
    final List<String> log = new CopyOnWriteArrayList<>();

    @Override
    public boolean joined(RankInfo rank) {
      log.add("joined %d of %d on %s".formatted(rank.rank(), rank.size(), rank.transports()));
      return true;
    }

    @Override
    public void starting(Communicator world) {
      log.add("starting " + world.allReduce(Op.SUM, 1L));
    }

    @Override
    public CallObserver windowOpened(WindowInfo window) {
      log.add(
          "%s %s %s %d"
              .formatted(window.name(), window.transport(), window.flavor(), window.bytes()));
      return calls();
    }

    @Override
    public CallObserver communicatorOpened(String name) {
      return calls();
    }

    @Override
    public void rankFailed(int rank, String reason) {
      log.add("rank " + rank + " failed");
    }

    @Override
    public void finishing(Communicator world) {
      log.add("finishing " + world.allReduce(Op.SUM, 1L));
    }

    @Override
    public void left() {
      log.add("left");
    }

    /** What was heard while the calls ran. */
    List<String> during(Runnable calls) {
      int before = log.size();
      calls.run();
      return List.copyOf(log).subList(before, log.size());
    }

    private CallObserver calls() {
      return new CallObserver() {
        @Override
        public void completed(Call call, int peer, long bytes, long nanos) {
          log.add(
              call.methodName()
                  + (peer == NO_PEER ? "" : " @" + peer)
                  + (bytes == 0 ? "" : " " + bytes)
                  + (nanos < 0 ? "" : " timed"));
        }

        @Override
        public void failed(Call call, OrielException error) {
          log.add(call.methodName() + " " + error.errorClass());
        }

        @Override
        public void lockContended() {
          log.add("contended");
        }

        @Override
        public void closed() {
          log.add("closed");
        }
      };
    }
  }

  private static List<Recorder> recorders(int count) {
    return Stream.generate(Recorder::new).limit(count).toList();
  }

  @Contract
  void stackedObserversEachSeeEveryWindowCall(Fabric fabric) {
    List<Recorder> all = recorders(4);
    fabric.run(
        2,
        rank -> JobOptions.defaults().with(all.get(rank)).with(all.get(rank + 2)),
        world -> {
          Window window = fabric.allocate(world, 64);
          if (world.rank() == 0) {
            window.lock(1, SHARED);
            window.put(1, 0, zeros(5));
            window.get(1, 8, 1, Datatype.INT.vector(2, 1, 2), Buffer.of(zeros(8)));
            window.accumulate(1, 24, Op.SUM, Datatype.INT, ints(1, 2, 3));
            window.getAccumulate(1, 24, Op.NO_OP, Datatype.INT, zeros(0), ints(0));
            window.fetchAndOp(1, 40, Op.MAX, 1L);
            window.compareAndSwap(1, 48, (short) 0, (short) 1);
            window.rput(1, 56, zeros(3));
            refused(ErrorClass.RMA_RANGE, () -> window.put(1, 64, zeros(1)));
            window.flush(1);
            window.unlock(1);
            assertThat(window.bytes(1)).isEqualTo(64);
          }
          window.fence();
          window.free();
          refused(ErrorClass.WIN, window::sync);
        });
    assertThat(all.get(0).log)
        .isEqualTo(all.get(2).log)
        .containsExactly(
            "joined 0 of 2 on [" + fabric.transport() + "]",
            "starting 2",
            "grid " + fabric.transport() + " ALLOCATED 64",
            all.get(0).log.stream()
                .filter(line -> line.startsWith("allocateWindow"))
                .findFirst()
                .orElseThrow(),
            "lock @1",
            "put @1 5",
            "get @1 8",
            "accumulate @1 12",
            "getAccumulate @1 4",
            "fetchAndOp @1 8",
            "compareAndSwap @1 2",
            "rput @1 3",
            "put RMA_RANGE",
            "flush @1",
            "unlock @1",
            "fence",
            "free",
            "closed",
            "sync WIN",
            "finishing 2",
            "left");
    assertThat(all.get(1).log).noneMatch(line -> line.contains("@"));
  }

  @Contract
  void messagesAndCollectivesNameRanksOfTheWholeJob(Fabric fabric) {
    List<Recorder> all = recorders(2);
    fabric.run(
        2,
        rank -> JobOptions.defaults().with(all.get(rank)),
        world -> {
          Communicator reversed = world.split(0, -world.rank());
          int peer = next(reversed);
          String at = " @" + next(world);
          List<String> heard =
              all.get(world.rank())
                  .during(
                      () -> {
                        reversed.iprobe(ANY_SOURCE, 9);
                        reversed.send(peer, 0, zeros(3));
                        reversed.recv(ANY_SOURCE, 0, zeros(50));
                        reversed.sendRecv(peer, 1, zeros(4), peer, 1, zeros(50));
                        reversed.irecv(peer, 2, zeros(50));
                        reversed.isend(peer, 2, zeros(6));
                        reversed.broadcast(0, zeros(7));
                        reversed.allGather(zeros(8), zeros(16));
                        reversed.barrier();
                      });
          assertThat(heard)
              .containsExactly(
                  "iprobe",
                  "send" + at + " 3",
                  "recv" + at + " 3",
                  "sendRecv" + at + " 4",
                  "irecv" + at,
                  "isend" + at + " 6",
                  "broadcast @1 7",
                  "allGather 8",
                  "barrier");
        });
  }

  @Contract
  void aLockWaitIsTimedOnceWhicheverCallDoesTheWaiting(Fabric fabric) {
    List<Long> waits = new CopyOnWriteArrayList<>();
    CallObserver timer =
        new CallObserver() {
          @Override
          public boolean entering(Call call) {
            return call == Call.LOCK;
          }

          @Override
          public void completed(Call call, int peer, long bytes, long nanos) {
            if (nanos >= 0) {
              waits.add(nanos);
            }
          }

          @Override
          public void deferredLockGranted(long nanos) {
            waits.add(nanos);
          }
        };
    Observer observer =
        new Observer() {
          @Override
          public CallObserver windowOpened(WindowInfo window) {
            return timer;
          }
        };
    AtomicBoolean asking = new AtomicBoolean();
    Duration held = Duration.ofMillis(scaled(400, 1500));
    fabric.run(
        2,
        rank -> rank == 1 ? JobOptions.defaults().with(observer) : JobOptions.defaults(),
        world -> {
          Window window = fabric.allocate(world, 8);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(0, EXCLUSIVE)) {
              world.barrier();
              eventually(asking::get);
              Thread.sleep(held);
            }
          } else {
            world.barrier();
            asking.set(true);
            try (Epoch _ = window.lock(0, SHARED)) {
              window.fetchAndOp(0, 0, Op.SUM, 1L);
            }
          }
        });
    assertThat(waits).hasSize(1).allMatch(nanos -> nanos > held.toNanos() / 4);
  }

  @Contract
  void contentionRenamingAndFailureAreReported(Fabric fabric) {
    List<Recorder> all = recorders(2);
    RuntimeException cause = new IllegalStateException("the end");
    AtomicBoolean asking = new AtomicBoolean();
    CountDownLatch unlocked = new CountDownLatch(1);
    Throwable failure =
        fabric.failureOf(
            2,
            rank -> JobOptions.defaults().with(all.get(rank)),
            world -> {
              Window window = fabric.allocate(world, 8);
              if (world.rank() == 0) {
                try (Epoch _ = window.lock(0, EXCLUSIVE)) {
                  world.barrier();
                  eventually(asking::get);
                  Thread.sleep(scaled(300, 1500));
                }
                unlocked.countDown();
                world.recv(1, 0, zeros(0));
              }
              world.barrier();
              asking.set(true);
              try (Epoch _ = window.lock(0, SHARED)) {
                window.put(0, 0, longs(1));
              }
              window.setName("renamed");
              unlocked.await();
              throw cause;
            });
    assertThat(failure).isSameAs(cause);
    assertThat(all.get(1).log)
        .containsOnlyOnce("contended")
        .containsSubsequence(
            "contended", "unlock @0", "closed", "renamed " + fabric.transport() + " ALLOCATED 8");
    assertThat(all.get(0).log).doesNotContain("contended").contains("recv PROC_FAILED");
    for (Recorder recorder : all) {
      assertThat(recorder.log)
          .containsOnlyOnce("rank 1 failed")
          .doesNotContain("finishing 2")
          .endsWith("left");
    }
  }

  @Contract
  void oneObserverThatEntersNoOperationsDoesNotSpeakForAnother(Fabric fabric) {
    Observer aloof =
        onEveryWindow(
            new CallObserver() {
              @Override
              public boolean entersOperations() {
                return false;
              }
            });
    AtomicInteger putsEntered = new AtomicInteger();
    Observer curious =
        onEveryWindow(
            new CallObserver() {
              @Override
              public boolean entering(Call call) {
                putsEntered.addAndGet(call == Call.PUT ? 1 : 0);
                return false;
              }
            });
    for (JobOptions options :
        List.of(
            JobOptions.defaults().with(aloof).with(curious),
            JobOptions.defaults().with(curious).with(aloof))) {
      fabric.run(
          1,
          _ -> options,
          world -> {
            Window window = fabric.allocate(world, 8);
            window.fence();
            window.put(0, 0, longs(3));
            window.fence();
          });
    }
    assertThat(putsEntered).hasValue(2);
  }

  @Contract
  void aThrowingObserverChangesNothingAndADecliningOneHearsNothing(Fabric fabric) {
    Observer throwing =
        onEveryWindow(
            new CallObserver() {
              @Override
              public boolean entering(Call call) {
                return call == Call.PUT;
              }

              @Override
              public void completed(Call call, int peer, long bytes, long nanos) {
                throw new IllegalStateException("an observer's fault, made by a test");
              }
            });
    Recorder declining =
        new Recorder() {
          @Override
          public boolean joined(RankInfo rank) {
            return false;
          }
        };
    Recorder after = new Recorder();
    fabric.run(
        1,
        _ -> JobOptions.defaults().with(throwing).with(declining).with(after),
        world -> {
          Window window = fabric.allocate(world, 8);
          window.fence();
          window.put(0, 0, longs(3));
          window.fence();
          assertThat(longAt(window, 0)).isEqualTo(3);
        });
    assertThat(after.log).containsSequence("fence", "put @0 8 timed", "fence");
    assertThat(declining.log).isEmpty();
  }

  @Contract
  void anObserverCanStopTheJobFromStarting(Fabric fabric) {
    Observer objecting =
        new Observer() {
          @Override
          public boolean joined(RankInfo rank) {
            if (rank.rank() == 1) {
              throw new OrielException(ErrorClass.OTHER, "the port is taken");
            }
            return true;
          }
        };
    AtomicBoolean ran = new AtomicBoolean();
    assertThat(fabric.failureOf(3, _ -> JobOptions.defaults().with(objecting), _ -> ran.set(true)))
        .isInstanceOf(OrielException.class)
        .hasMessageContaining("the port is taken");
    assertThat(ran).isFalse();
  }

  private static Observer onEveryWindow(CallObserver calls) {
    return new Observer() {
      @Override
      public CallObserver windowOpened(WindowInfo window) {
        return calls;
      }
    };
  }
}

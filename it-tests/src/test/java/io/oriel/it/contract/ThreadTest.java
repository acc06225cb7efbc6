package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Checks.inThreads;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.intsOf;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Op;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Many threads in one rank, half of them virtual. */
class ThreadTest {
  private static final int THREADS = 6;
  private static final int ROUNDS = scaled(60, 6);

  @Contract
  void threadsShareOneEpoch(Fabric fabric) {
    fabric.onWindow(
        2,
        16 + 5000L * THREADS,
        (world, window) -> {
          Set<Long> tickets = ConcurrentHashMap.newKeySet();
          int peer = next(world);
          window.lock(peer, SHARED);
          inThreads(
              THREADS,
              thread -> {
                long at = 16 + 5000L * thread;
                MemorySegment fetched = zeros(5000);
                for (int i = 0; i < ROUNDS; i++) {
                  tickets.add(window.fetchAndOp(peer, 0, Op.SUM, 1L));
                  window.accumulate(peer, 8, Op.SUM, Datatype.INT, ints(1));
                  window.put(peer, at, noise(at + i, 5000));
                  window.flush(peer);
                  window.rget(peer, at, fetched).await();
                  assertBytes(fetched, noise(at + i, 5000), "thread " + thread);
                }
              });
          // An epoch belongs to the rank, so another thread may end it.
          inThreads(1, _ -> window.unlock(peer));
          settle(world, window);
          assertThat(tickets).hasSize(THREADS * ROUNDS);
          assertThat(intsOf(window.local())[2]).isEqualTo(THREADS * ROUNDS);
        });
  }

  @Contract
  void threadsLockDifferentTargetsAtOnce(Fabric fabric) {
    fabric.onWindow(
        3,
        8,
        (world, window) -> {
          inThreads(
              3,
              target -> {
                MemorySegment count = longs(0);
                // Only the last target is contended, so the locks cannot wait in a circle.
                boolean takesPart = target == 2 || target == next(world);
                for (int i = 0; i < ROUNDS && takesPart; i++) {
                  try (Epoch _ = window.lock(target, EXCLUSIVE)) {
                    window.get(target, 0, count);
                    window.flush(target);
                    window.put(target, 0, longs(longsOf(count)[0] + 1));
                  }
                }
              });
          settle(world, window);
          assertThat(longAt(window, 0)).isEqualTo(world.rank() == 2 ? 3L * ROUNDS : ROUNDS);
        });
  }

  @Contract
  void threadsUseTheirOwnCommunicatorsAndWindowsAtOnce(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          List<Communicator> copies = Stream.generate(world::dup).limit(4).toList();
          inThreads(
              copies.size(),
              thread -> {
                for (long i = 0; i < ROUNDS / 6; i++) {
                  Communicator mine = copies.get(thread).dup();
                  Window window = fabric.allocate(mine, 8);
                  window.fence();
                  window.put(next(mine), 0, longs(100 * i + thread));
                  window.fence();
                  assertThat(mine.allReduce(Op.SUM, longAt(window, 0)))
                      .isEqualTo(3 * (100 * i + thread));
                  window.free();
                  mine.free();
                }
              });
        });
  }

  @Contract
  void blockedCallsDoNotStopOtherThreads(Fabric fabric) {
    // More blocked virtual threads than the scheduler has carriers.
    int receivers = 4 * Runtime.getRuntime().availableProcessors() + 4;
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          Window fenced = fabric.allocate(world, 8);
          if (world.rank() == 1) {
            world.recv(0, 0, zeros(0));
            for (int tag = 3; tag < 3 + receivers; tag++) {
              world.send(0, tag, longs(tag));
            }
            fenced.fence();
            world.barrier();
            assertThat(longAt(window, 0)).isOne();
            return;
          }
          inThreads(
              3 + receivers,
              thread -> {
                switch (thread) {
                  case 0 -> {
                    Thread.sleep(100);
                    try (Epoch _ = window.lock(1, EXCLUSIVE)) {
                      window.put(1, 0, longs(1));
                    }
                    world.send(1, 0, zeros(0));
                  }
                  case 1 -> world.barrier();
                  case 2 -> fenced.fence();
                  default -> assertThat(world.recv(1, thread, longs(0)).tag()).isEqualTo(thread);
                }
              });
        });
  }
}

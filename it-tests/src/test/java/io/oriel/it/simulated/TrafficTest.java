package io.oriel.it.simulated;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.Messaging.ANY_TAG;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Buffer;
import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Op;
import io.oriel.Request;
import io.oriel.Window;
import io.oriel.it.contract.Fabric;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine puts on the network, counted and not timed. */
class TrafficTest {
  private final long seed = Fabric.of(SimulatedNetwork.MEMORY).seed();

  @Test
  void locksFlushesTransfersAndLongAtomicsNeedNoMessageToTheTarget() {
    SimulatedNetwork network = new SimulatedNetwork(SimulatedNetwork.MEMORY, seed);
    run(
        network,
        2,
        world -> {
          Window window = world.allocateWindow(64);
          if (world.rank() == 1) {
            world.send(0, 0, zeros(0));
            world.recv(0, 0, zeros(0));
            return;
          }
          world.recv(1, 0, zeros(0));
          long before = network.linkWrites(0, 1);
          for (Op op : List.of(Op.SUM, Op.PROD, Op.MAX, Op.REPLACE)) {
            try (Epoch _ = op == Op.SUM ? window.lockAll() : window.lock(1, EXCLUSIVE)) {
              window.put(1, 0, zeros(13));
              window.flush(1);
              window.get(1, 0, zeros(13));
              window.accumulate(1, 16, op, Datatype.LONG, longs(1, 2, 3));
              window.fetchAndOp(1, 16, op, 2L);
              window.getAccumulate(1, 40, op, Datatype.UNSIGNED_LONG, longs(1), longs(0));
              window.compareAndSwap(1, 48, 0L, 1L);
            }
          }
          assertThat(network.linkWrites(0, 1)).isEqualTo(before);
          try (Epoch _ = window.lock(1, SHARED)) {
            window.fetchAndOp(1, 56, Op.SUM, 1);
          }
          assertThat(network.linkWrites(0, 1)).isGreaterThan(before);
          world.send(1, 0, zeros(0));
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {SimulatedNetwork.MESSAGES, SimulatedNetwork.MEMORY})
  void aStridedTransferIsNotARoundTripPerBlock(String form) {
    int blocks = 4000;
    SimulatedNetwork network = new SimulatedNetwork(form, seed);
    LongSupplier trips = () -> network.linkWrites(0, 1) + network.locked(() -> network.roundTrips);
    run(
        network,
        2,
        world -> {
          Window window = world.allocateWindow(16L * blocks);
          Datatype column = Datatype.LONG.vector(blocks, 1, 2);
          Buffer packed = Buffer.of(zeros(8L * blocks));
          if (world.rank() == 0) {
            long before = trips.getAsLong();
            try (Epoch _ = window.lock(1, EXCLUSIVE)) {
              window.put(1, 0, 1, column, packed);
              window.get(1, 8, 1, column, packed);
            }
            assertThat(trips.getAsLong() - before).isBetween(1L, (long) blocks - 1);
          }
        });
  }

  @Test
  void smallCollectivesTalkToLogarithmicallyFewPeers() {
    SimulatedNetwork network = new SimulatedNetwork(SimulatedNetwork.MESSAGES, seed);
    CyclicBarrier everyone = new CyclicBarrier(16);
    run(
        network,
        16,
        world -> {
          MemorySegment all = zeros(8 * 16);
          List<Runnable> collectives =
              List.of(
                  world::barrier,
                  () -> world.broadcast(3, longs(1)),
                  () -> world.reduce(3, Op.SUM, Datatype.LONG, longs(1), longs(0)),
                  () -> world.allReduce(Op.SUM, 1L),
                  () -> world.gather(3, longs(1), all),
                  () -> world.scatter(3, all, longs(0)),
                  () -> world.allGather(longs(1), all));
          for (Runnable collective : collectives) {
            long[] before = exchanged(network, world);
            everyone.await();
            collective.run();
            everyone.await();
            long[] after = exchanged(network, world);
            // At most one peer to send to and one to hear from in each of four rounds.
            assertThat(IntStream.range(0, 16).filter(peer -> after[peer] > before[peer]).count())
                .as("peers in collective %d", collectives.indexOf(collective))
                .isBetween(1L, 8L);
          }
          everyone.await();
        });
  }

  @Test
  void idleRanksBlockInTheTransport() {
    SimulatedNetwork network = new SimulatedNetwork(SimulatedNetwork.MEMORY, seed);
    run(
        network,
        2,
        world -> {
          world.allocateWindow(8).fence();
          // One rank waits inside the library and one outside; a rank that spins never lets this
          // end.
          for (long polls = -1;
              world.rank() == 0 && polls != network.locked(() -> network.polls); ) {
            polls = network.locked(() -> network.polls);
            Thread.sleep(50);
          }
          assertThat(world.allReduce(Op.SUM, 1L)).isEqualTo(2);
        });
  }

  @Test
  void isendWaitsOnceTooManyAreUnmatched() {
    int eager = (32 << 20) / 8 / 128;
    int limit = eager + 131_072;
    AtomicInteger sent = new AtomicInteger();
    run(
        new SimulatedNetwork(SimulatedNetwork.MESSAGES, seed),
        8,
        world -> {
          MemorySegment nothing = zeros(0);
          if (world.rank() == 0) {
            List<Request> requests = new ArrayList<>();
            for (int tag = 0; tag < limit + 100; tag++) {
              requests.add(world.isend(1, tag, nothing));
              sent.incrementAndGet();
            }
            Request.waitAll(requests);
          } else if (world.rank() == 1) {
            while (sent.get() < limit - 10) {
              Thread.sleep(1);
            }
            Thread.sleep(200);
            assertThat(sent.get()).isLessThanOrEqualTo(limit);
            for (int tag = 0; tag < limit + 100; tag++) {
              assertThat(world.recv(0, ANY_TAG, nothing).tag()).isEqualTo(tag);
            }
          }
        });
  }

  private static long[] exchanged(SimulatedNetwork network, Communicator world) {
    int me = world.rank();
    return IntStream.range(0, world.size())
        .mapToLong(peer -> network.linkWrites(me, peer) + network.linkWrites(peer, me))
        .toArray();
  }

  private void run(SimulatedNetwork network, int ranks, Job.Body body) {
    JobOptions options = JobOptions.defaults().withTransport(network.name()).with(network);
    Throwable failure = Fabric.outcome(() -> Job.runInProcess(ranks, _ -> options, body));
    if (failure != null) {
      throw new AssertionError("with -Dcontract.seed=" + seed + ": " + failure, failure);
    }
    assertThat(network.misuses()).isEmpty();
  }
}

package io.oriel.it.scale;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Assertion;
import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.it.contract.Fabric;
import io.oriel.it.simulated.SimulatedNetwork;
import io.oriel.it.stranger.Tap;
import io.oriel.spi.TransportProvider;
import io.oriel.transport.tcp.TcpProvider;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Large jobs work, and a rank connects only to those that it has to do with. */
class ManyRanksTest {
  @Test
  void sixtyFourOverTcp() {
    assertThat(linksAfter(64, new TcpProvider(), _ -> {})).containsOnly(0);
    assertRingWorks(64, new TcpProvider());
  }

  @Test
  void aThousandAndTwentyFourOnTheSimulatedTransport() {
    SimulatedNetwork network = new SimulatedNetwork(SimulatedNetwork.MESSAGES, 1);
    assertRingWorks(1024, network);
    assertThat(network.misuses()).isEmpty();
  }

  private static void assertRingWorks(int ranks, TransportProvider provider) {
    int depth = Integer.numberOfTrailingZeros(ranks);
    assertThat(linksAfter(ranks, provider, ManyRanksTest::ring))
        .allSatisfy(peers -> assertThat(peers).isBetween(2, 3 * depth));
  }

  private static List<Integer> linksAfter(int ranks, TransportProvider provider, Job.Body body) {
    AtomicIntegerArray links = new AtomicIntegerArray(ranks);
    IntFunction<JobOptions> counted =
        rank ->
            new Tap(
                    provider,
                    (_, link) -> {
                      links.incrementAndGet(rank);
                      return link;
                    })
                .options();
    assertThat(Fabric.outcome(() -> Job.runInProcess(ranks, counted, body))).isNull();
    return IntStream.range(0, ranks).mapToObj(links::get).toList();
  }

  private static void ring(Communicator world) {
    int rank = world.rank();
    int size = world.size();
    try (Window window = world.allocateWindow(16)) {
      window.fence();
      window.put((rank + 1) % size, 0, MemorySegment.ofArray(new long[] {rank}));
      window.fence(Assertion.NOSUCCEED);
      assertThat(window.local().get(JAVA_LONG, 0)).isEqualTo((rank + size - 1) % size);
      try (Epoch _ = window.lock((rank + 2) % size, LockMode.EXCLUSIVE)) {
        assertThat(window.fetchAndOp((rank + 2) % size, 8, Op.SUM, 1L)).isZero();
      }
      assertThat(world.allReduce(Op.SUM, (long) rank)).isEqualTo(size * (size - 1L) / 2);
    }
  }
}

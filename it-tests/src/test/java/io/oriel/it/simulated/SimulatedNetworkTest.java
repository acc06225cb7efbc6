package io.oriel.it.simulated;

import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.spi.JobSecret;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteMemory.Registration;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.Settings;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The simulation must really be disorderly and strict, or the tests on it prove little. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SimulatedNetworkTest {
  private final SimulatedNetwork network = new SimulatedNetwork(SimulatedNetwork.MEMORY, 1);
  private final List<String> failures = new ArrayList<>();
  private final MemorySegment word = nativeCopy(longs(0, 0));
  private final Transport near;
  private final Transport far;
  private final Registration registration;
  private final Region region;
  private final RemoteQueue queue;

  SimulatedNetworkTest() throws UnavailableException {
    near = network.open(context(0));
    far = network.open(context(1));
    near.start(List.of(near.address(), far.address()));
    far.start(List.of(near.address(), far.address()));
    registration = far.remoteMemory().orElseThrow().register(word, true);
    region = near.remoteMemory().orElseThrow().region(registration.descriptor());
    queue = near.remoteMemory().orElseThrow().queue(1);
  }

  @Test
  void aLinkRefusesAndSplitsButKeepsTheBytesInOrder() {
    MemorySegment sent = nativeCopy(noise(1, 100_000));
    MemorySegment received = nativeCopy(zeros(100_000));
    Set<Integer> taken = new HashSet<>();
    for (int written = 0, read = 0; read < 100_000; ) {
      if (written < 99_000) {
        int count = near.link(1).write(sent, written, 10, sent, written + 10L, 990);
        taken.add(count);
        written += count;
      } else {
        written += near.link(1).write(sent, 0, 0, sent, written, 100_000 - written);
      }
      near.poll(_ -> {});
      far.poll(_ -> {});
      read += far.link(0).read(received, read, 100_000 - read);
    }
    assertBytes(received, sent, "the stream");
    assertThat(taken).contains(0, 1000).hasSizeGreaterThan(5);
  }

  @Test
  void workIsHeldUntilSubmitAndAdvancesInAwait() throws InterruptedException {
    drive(() -> queue.write(region, 0, longs(7), 0, 8) > 0);
    Thread.sleep(10);
    near.poll(_ -> {});
    assertThat(word.get(JAVA_LONG, 0)).isZero();
    while (!near.arm()) {
      near.poll(_ -> {});
    }
    queue.submit();
    near.await();
    assertThat(word.get(JAVA_LONG, 0)).isEqualTo(7);
  }

  @Test
  void aReadSometimesSeesALaterAtomic() {
    Set<Long> lags = new HashSet<>();
    for (long i = 0; i < 300; i++) {
      MemorySegment seen = longs(-1);
      drive(() -> queue.read(region, 0, seen, 0, 8) > 0);
      drive(() -> queue.fetchAdd(region, 0, 1, null, 0));
      long mark = queue.mark();
      queue.submit();
      drive(() -> queue.isComplete(mark));
      lags.add(longsOf(seen)[0] - i);
    }
    assertThat(lags).containsExactlyInAnyOrder(0L, 1L);
  }

  @Test
  void misuseIsRejected() {
    assertThatThrownBy(() -> queue.write(region, 9, longs(1), 0, 8)).hasMessageContaining("range");
    assertThatThrownBy(() -> queue.fetchAdd(region, 4, 1, null, 0))
        .hasMessageContaining("misaligned");
    assertThatThrownBy(() -> near.link(1).read(longs(0), 0, 8)).hasMessageContaining("heap");
    assertThatThrownBy(() -> near.link(0)).hasMessageContaining("itself");
    drive(() -> queue.write(region, 0, longs(7), 0, 8) > 0);
    registration.deregister();
    queue.submit();
    drive(() -> !failures.isEmpty());
    assertThat(failures).singleElement().asString().contains("after deregister");
    assertThat(word.get(JAVA_LONG, 0)).isZero();
    assertThat(network.misuses()).hasSize(5);
  }

  private void drive(BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      if (near.arm()) {
        near.await();
      }
      near.poll(_ -> {});
    }
  }

  private TransportContext context(int rank) {
    return new TransportContext(
        rank,
        2,
        InetAddress.getLoopbackAddress(),
        new JobSecret(JobSecret.randomBytes(32)),
        new Settings(Map.of()),
        (_, reason) -> failures.add(reason));
  }
}

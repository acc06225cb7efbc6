package io.oriel.transport.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.spi.FailureListener;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteMemory.Registration;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds to a known word over the loopback connection. That shows that the port really works while
 * the job can still fall back, and in which byte order the device returns old values.
 */
final class AtomicProbe implements FailureListener {
  private static final long KNOWN = 0x0102030405060708L;
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int SLEEP_MILLIS = 100;

  private @Nullable String failure;

  @Override
  public void rankFailed(int rank, String reason) {
    failure = reason;
  }

  boolean repliesAreReversed(RdmaTransport transport, Adapter adapter, int rank)
      throws UnavailableException {
    MemorySegment word = adapter.registry.allocate(Long.BYTES);
    word.set(JAVA_LONG, 0, KNOWN);
    Registration registration = transport.register(word, true);
    Region region = transport.region(registration.descriptor());
    RemoteQueue queue = transport.queue(rank);
    long[] reply = new long[1];

    drive(transport, () -> queue.fetchAdd(region, 0, 1, MemorySegment.ofArray(reply), 0));
    queue.submit();
    drive(transport, () -> queue.isComplete(queue.mark()));
    registration.deregister();
    return isReversed(reply[0], word.get(JAVA_LONG, 0));
  }

  static boolean isReversed(long reply, long sum) throws UnavailableException {
    if (sum != KNOWN + 1 || (reply != KNOWN && reply != Long.reverseBytes(KNOWN))) {
      throw new UnavailableException(
          "the RDMA device's atomics are not in this host's byte order (%x + 1 gave %x and returned %x); use another device, or tcp"
              .formatted(KNOWN, sum, reply));
    }
    return reply != KNOWN;
  }

  private void drive(RdmaTransport transport, BooleanSupplier done) throws UnavailableException {
    long start = System.nanoTime();
    while (!done.getAsBoolean()) {
      if (failure != null || System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new UnavailableException(
            "the RDMA loopback test failed: %s; check the port with rping, and ulimit -l"
                .formatted(
                    Objects.requireNonNullElse(
                        failure, "no answer in " + PATIENCE.toSeconds() + " s")));
      }
      if (transport.arm()) {
        transport.await(SLEEP_MILLIS);
      }
      transport.poll(_ -> {});
    }
  }
}

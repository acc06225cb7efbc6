package io.oriel.benchmarks;

import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.Request;
import io.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** How much longer ten times the work takes. Run it with {@code oriel run -n 2}. */
public final class ScalingBench {
  private static final int WARM_UPS = 5;
  private static final int ROUNDS = 7;
  private static final int BYTES = 320 << 20;

  private final Communicator world;
  private final int peer;
  private final MemorySegment buffer = Arena.ofAuto().allocate(BYTES);
  private final MemorySegment word = buffer.asSlice(0, Long.BYTES);

  private ScalingBench(Communicator world) {
    this.world = world;
    this.peer = 1 - world.rank();
  }

  public static void main(String[] args) {
    Job.run(world -> new ScalingBench(world).run());
  }

  private void run() {
    try (Window window = world.allocateWindow(BYTES);
        Epoch _ = window.lockAll()) {
      compare("puts in one epoch", 100_000, count -> puts(window, count));
      compare("pending requests", 20_000, count -> requests(window, count));
      compare("bytes in one put", BYTES / 10, bytes -> put(window, bytes));
    }
    compare("live windows", 200, this::windows);
    compare("unreceived messages", 10_000, this::messages);
  }

  private void puts(Window window, int count) {
    for (long i = 0; i < count; i++) {
      window.put(peer, 16 * (i & 1023), word);
    }
    window.flush(peer);
  }

  private void requests(Window window, int count) {
    Request.waitAll(
        LongStream.range(0, count)
            .mapToObj(i -> window.rget(peer, 0, buffer.asSlice(8 * i, 8)))
            .toList());
  }

  private void put(Window window, int bytes) {
    window.put(peer, 0, buffer, 0, bytes);
    window.flush(peer);
  }

  private void windows(int count) {
    Stream.generate(() -> world.allocateWindow(64)).limit(count).toList().forEach(Window::free);
  }

  private void messages(int count) {
    for (int i = 0; i < count; i++) {
      world.send(peer, 0, word);
    }
    world.barrier();
    for (int i = 0; i < count; i++) {
      world.recv(peer, 0, word);
    }
  }

  /** The sizes take turns, so that the JIT and the machine's drift touch both alike. */
  private void compare(String what, int size, IntConsumer work) {
    double[] ratios = new double[ROUNDS];
    for (int round = -WARM_UPS; round < ROUNDS; round++) {
      ratios[Math.max(round, 0)] = nanos(10 * size, work) / nanos(size, work);
    }
    Arrays.sort(ratios);
    if (world.rank() == 0) {
      System.out.printf(
          Locale.ROOT, "%,d to %,d %s: %.1f times%n", size, 10 * size, what, ratios[ROUNDS / 2]);
    }
  }

  private double nanos(int size, IntConsumer work) {
    world.barrier();
    long start = System.nanoTime();
    work.accept(size);
    return (double) (System.nanoTime() - start);
  }
}

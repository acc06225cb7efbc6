package io.oriel.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.it.simulated.SimulatedNetwork;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInfo;

/**
 * Runs jobs on one transport, each under a time-out.
 *
 * @param seed drives a simulated transport
 * @param variation gives jobs under one seed different weather
 */
public record Fabric(String transport, long seed, long variation) {
  /** The name of the window that {@link #onWindow} makes. */
  static final String WINDOW = "grid";

  private static final Duration TIME_OUT =
      Duration.ofSeconds(Long.getLong("contract.timeout", 240));
  private static final String HOST_TRANSPORTS = "local,tcp,shm,simulated,simulated-memory";

  /** What each rank does with a window. */
  public interface WindowBody {
    void run(Communicator world, Window window) throws Exception;
  }

  static Stream<Fabric> selected(TestInfo test) {
    long variation = test.getTestMethod().orElseThrow().getName().hashCode();
    return Stream.of(System.getProperty("contract.transport", HOST_TRANSPORTS).split(","))
        .map(transport -> of(transport).varied(variation));
  }

  public static Fabric of(String transport) {
    return new Fabric(transport, Long.getLong("contract.seed", 1), 0);
  }

  public Fabric varied(long variation) {
    return new Fabric(transport, seed, variation);
  }

  boolean isSimulated() {
    return transport.startsWith(SimulatedNetwork.MESSAGES);
  }

  public void run(int ranks, Job.Body body) {
    run(ranks, _ -> JobOptions.defaults(), body);
  }

  void run(int ranks, IntFunction<JobOptions> options, Job.Body body) {
    Throwable failure = failureOf(ranks, options, body);
    if (failure != null) {
      String replay = isSimulated() ? " -Dcontract.seed=" + seed : "";
      throw new AssertionError(
          "with -Dcontract.transport=%s%s: %s".formatted(transport, replay, failure), failure);
    }
  }

  /** Runs the body with an allocated window of this size on every rank. */
  public void onWindow(int ranks, long bytes, WindowBody body) {
    run(
        ranks,
        world -> {
          // Not closed on failure, so that the first error is the one reported.
          Window window = allocate(world, bytes);
          body.run(world, window);
          window.close();
        });
  }

  Throwable failureOf(int ranks, Job.Body body) {
    return failureOf(ranks, _ -> JobOptions.defaults(), body);
  }

  /** What the job threw, or null. */
  Throwable failureOf(int ranks, IntFunction<JobOptions> options, Job.Body body) {
    SimulatedNetwork network = network(ranks);
    IntFunction<JobOptions> complete = rank -> options(options.apply(rank), network);
    Throwable failure = outcome(() -> Job.runInProcess(ranks, complete, body));
    if (failure == null && !network.misuses().isEmpty()) {
      return new AssertionError("the transport seam was misused: " + network.misuses());
    }
    return failure;
  }

  /** What a job threw, or null. One that outlasts the time-out is aborted and fails the test. */
  public static Throwable outcome(Runnable job) {
    AtomicReference<Throwable> thrown = new AtomicReference<>();
    Thread caller = Thread.ofPlatform().daemon().start(() -> thrown.set(catchThrowable(job::run)));
    try {
      if (caller.join(TIME_OUT)) {
        return thrown.get();
      }
      Throwable hang = new AssertionError("the job still ran after " + TIME_OUT + stacks());
      caller.interrupt();
      caller.join(Duration.ofSeconds(5));
      return hang;
    } catch (InterruptedException e) {
      caller.interrupt();
      Thread.currentThread().interrupt();
      return e;
    }
  }

  SimulatedNetwork network(int ranks) {
    return new SimulatedNetwork(transport, Objects.hash(seed, variation, ranks));
  }

  JobOptions options(JobOptions given, SimulatedNetwork network) {
    return (isSimulated() ? given.with(network) : given).withTransport(transport);
  }

  Window allocate(Communicator world, long bytes) {
    return allocate(world, bytes, WindowOptions.named(WINDOW));
  }

  Window allocate(Communicator world, long bytes, WindowOptions options) {
    return checked(world.allocateWindow(bytes, options));
  }

  Window create(Communicator world, MemorySegment memory) {
    return checked(world.createWindow(memory, WindowOptions.named(WINDOW)));
  }

  Window dynamic(Communicator world) {
    return checked(world.createDynamicWindow(WindowOptions.named(WINDOW)));
  }

  @Override
  public String toString() {
    return isSimulated() ? transport + ", seed " + seed : transport;
  }

  private Window checked(Window window) {
    assertThat(window.transport()).isEqualTo(transport);
    return window;
  }

  private static String stacks() {
    StringBuilder text = new StringBuilder();
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              if (thread.getName().startsWith("oriel")) {
                text.append("\n").append(thread.getName());
                Stream.of(frames).limit(16).forEach(frame -> text.append("\n    ").append(frame));
              }
            });
    return text.toString();
  }
}

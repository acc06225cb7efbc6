package io.oriel.engine;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.OrielException;
import io.oriel.engine.local.LocalControl;
import io.oriel.engine.local.LocalMemory;
import io.oriel.engine.local.LocalNetwork;
import io.oriel.engine.wire.JobState;
import io.oriel.spi.Bootstrap;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the job that a process belongs to, or makes one of threads. */
public final class EngineFactory implements Job.Factory {
  private static final AtomicBoolean JOINED = new AtomicBoolean();

  @Override
  public Job join(JobOptions options) {
    Settings settings = new Settings(options.settings()).checked();
    Plugins plugins = new Plugins(options, new LocalNetwork(), new LocalMemory());
    List<String> allowed = plugins.allowedTransports(settings, plugins.defaultTransports());
    if (JOINED.getAndSet(true)) {
      throw new OrielException(
          ErrorClass.OTHER, "this process is in a job already; finish that one first");
    }
    try {
      JobState state = new JobState();
      ControlPlane control =
          Plugins.load(Bootstrap.class).stream()
              .flatMap(bootstrap -> bootstrap.join(settings, state).stream())
              .findFirst()
              .orElseGet(() -> new LocalControl(1).join(0, state));
      return new EngineJob(control, state, () -> JOINED.set(false))
          .start(settings, plugins, allowed);
    } catch (RuntimeException | Error e) {
      JOINED.set(false);
      throw e;
    }
  }

  @Override
  public List<Job> joinInProcess(int ranks, IntFunction<JobOptions> optionsByRank) {
    if (ranks < 1) {
      throw new OrielException(ErrorClass.ARG, "a job needs at least 1 rank, not " + ranks);
    }
    LocalControl control = new LocalControl(ranks);
    LocalNetwork network = new LocalNetwork();
    LocalMemory memory = new LocalMemory();
    List<Supplier<Job>> starts = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      JobOptions options = optionsByRank.apply(rank);
      Map<String, String> given = new HashMap<>(options.settings());
      given.putIfAbsent(Setting.TRANSPORT.variable(), LocalNetwork.NAME);
      Settings settings = new Settings(given).checked();
      Plugins plugins = new Plugins(options, network, memory);
      List<String> allowed = plugins.allowedTransports(settings, List.of(LocalNetwork.NAME));
      JobState state = new JobState();
      EngineJob job = new EngineJob(control.join(rank, state), state, () -> {});
      starts.add(() -> job.start(settings, plugins, allowed));
    }
    return startTogether(starts);
  }

  private static List<Job> startTogether(List<Supplier<Job>> starts) {
    Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
    List<CompletableFuture<Job>> starting =
        starts.stream()
            .map(
                start ->
                    CompletableFuture.supplyAsync(start, Thread.ofPlatform().daemon()::start)
                        .whenComplete(
                            (_, error) -> {
                              if (error != null) {
                                errors.add(requireNonNull(error.getCause()));
                              }
                            }))
            .toList();
    List<Job> jobs =
        starting.stream()
            .flatMap(job -> job.handle((started, _) -> Stream.ofNullable(started)).join())
            .toList();
    Optional<Throwable> cause = errors.stream().min(Comparator.comparing(EngineFactory::isEffect));
    if (cause.isEmpty()) {
      return jobs;
    }
    jobs.forEach(job -> job.abort(cause.get()));
    if (cause.get() instanceof Error error) {
      throw error;
    }
    throw (RuntimeException) cause.get();
  }

  private static boolean isEffect(Throwable error) {
    return error instanceof OrielException oriel && oriel.errorClass() == ErrorClass.PROC_FAILED;
  }
}

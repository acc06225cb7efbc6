package io.oriel.benchmarks;

import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Window;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A job of two ranks in this process. Its maker is rank 0; rank 1 waits in the library. */
final class TwoRanks {
  static final int TARGET = 1;

  private static final int WINDOW_BYTES = 4096;

  private final Job origin;
  private final List<Window> windows;
  private final CompletableFuture<Void> target;

  TwoRanks(String transport, JobOptions options, int windowCount) {
    List<Job> jobs =
        ServiceLoader.load(Job.Factory.class)
            .findFirst()
            .orElseThrow()
            .joinInProcess(2, _ -> options.withTransport(transport));
    origin = jobs.getFirst();
    target =
        CompletableFuture.runAsync(
            () -> serve(jobs.get(TARGET), windowCount), Thread.ofPlatform().daemon()::start);
    windows = allocate(origin, windowCount);
  }

  Window window(int index) {
    return windows.get(index);
  }

  /**
   * Ends the job as the JVM exits, by when no epoch may be open. JMH would charge what a tear-down
   * allocates to the last iteration.
   */
  void finishAtExit(Runnable afterwards) {
    Runnable finish =
        () -> {
          origin.world().barrier();
          origin.finish();
          target.join();
          afterwards.run();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(finish));
  }

  private static List<Window> allocate(Job job, int count) {
    return Stream.generate(() -> job.world().allocateWindow(WINDOW_BYTES)).limit(count).toList();
  }

  private static void serve(Job job, int windowCount) {
    allocate(job, windowCount);
    job.world().barrier();
    job.finish();
  }
}

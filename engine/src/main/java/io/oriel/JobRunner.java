package io.oriel;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a body between join and finish. */
final class JobRunner {
  private JobRunner() {}

  static void run(Job job, Job.Body body) {
    run(job, body, _ -> {});
  }

  static void runOnThreads(List<Job> jobs, Job.Body body) {
    // A rank records its exception before it aborts, so the cause wins over its effects.
    AtomicReference<@Nullable Throwable> first = new AtomicReference<>();
    Consumer<Throwable> record = thrown -> first.compareAndSet(null, thrown);
    List<Thread> threads = new ArrayList<>();
    for (Job job : jobs) {
      threads.add(
          Thread.ofPlatform()
              .name("oriel-rank-" + threads.size())
              .uncaughtExceptionHandler((_, thrown) -> record.accept(thrown))
              .start(() -> run(job, body, record)));
    }
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      record.accept(e);
      jobs.forEach(job -> job.abort(e));
      threads.forEach(Thread::interrupt);
      Thread.currentThread().interrupt();
    }
    Throwable thrown = first.get();
    if (thrown != null) {
      throw unchecked(thrown);
    }
  }

  private static void run(Job job, Job.Body body, Consumer<Throwable> beforeAbort) {
    try {
      body.run(job.world());
    } catch (Throwable thrown) {
      beforeAbort.accept(thrown);
      job.abort(thrown);
      throw unchecked(thrown);
    }
    job.finish();
  }

  private static RuntimeException unchecked(Throwable thrown) {
    return switch (thrown) {
      case Error error -> throw error;
      case RuntimeException unchecked -> unchecked;
      default -> new OrielException(ErrorClass.OTHER, "the job ended with " + thrown, thrown);
    };
  }
}

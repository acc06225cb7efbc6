package io.oriel.launcher.rank;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.OrielException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Stands ahead of the engine's factory on the class path, to tell the launcher when this rank
 * joins, finishes and aborts. No call on a communicator or window passes through it.
 */
public final class ReportingFactory implements Job.Factory {

  private final Job.Factory engine =
      ServiceLoader.load(Job.Factory.class, Job.class.getClassLoader()).stream()
          .filter(provider -> provider.type() != ReportingFactory.class)
          .findFirst()
          .orElseThrow()
          .get();

  static boolean isJoinError(Throwable thrown) {
    return thrown instanceof OrielException
        && Stream.of(thrown.getStackTrace())
            .anyMatch(frame -> frame.getClassName().equals(ReportingFactory.class.getName()));
  }

  @Override
  public Job join(JobOptions options) {
    Optional<RankFiles> files = Supervisor.files();
    return files.isEmpty() ? engine.join(options) : join(options, files.get());
  }

  @Override
  public List<Job> joinInProcess(int ranks, IntFunction<JobOptions> options) {
    return engine.joinInProcess(ranks, options);
  }

  private Job join(JobOptions options, RankFiles files) {
    files.setJoining(true);
    try {
      Job job = engine.join(options);
      files.setJoined(true);
      return new ReportingJob(job, files);
    } finally {
      files.setJoining(false);
    }
  }

  private static final class ReportingJob implements Job {
    private final Job job;
    private final RankFiles files;
    private volatile boolean finished;

    ReportingJob(Job job, RankFiles files) {
      this.job = job;
      this.files = files;
    }

    @Override
    public Communicator world() {
      return job.world();
    }

    @Override
    public Duration warmUpLimit() {
      return job.warmUpLimit();
    }

    @Override
    public void finish() {
      job.finish();
      finished = true;
      files.setJoined(false);
    }

    /** Reports before the peers hear, so that the cause is always older than its effects. */
    @Override
    public void abort(Throwable cause) {
      try {
        if (!finished) {
          files.report(Thrown.byProgram(cause));
        }
      } finally {
        job.abort(cause);
      }
    }
  }
}

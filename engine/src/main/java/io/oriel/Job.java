package io.oriel;

import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.IntFunction;

/** This process's part in a parallel job. A process that no launcher started is a job of one. */
public interface Job {
  /** What each rank does. */
  @FunctionalInterface
  interface Body {
    void run(Communicator world) throws Exception;
  }

  /** The engine's entry point, found by ServiceLoader. Programs have no use for it. */
  interface Factory {
    Job join(JobOptions options);

    List<Job> joinInProcess(int ranks, IntFunction<JobOptions> options);
  }

  /** Joins, runs the body and finishes, with default options. */
  static void run(Body body) {
    run(JobOptions.defaults(), body);
  }

  /**
   * Joins, runs the body and finishes. If the body throws, the whole job is aborted and the
   * exception goes on to the caller, a checked one as the cause of an {@link OrielException}.
   */
  static void run(JobOptions options, Body body) {
    JobRunner.run(join(options), body);
  }

  /** Runs a job whose ranks are threads of this JVM, for unit tests. */
  static void runInProcess(int ranks, Body body) {
    runInProcess(ranks, _ -> JobOptions.defaults(), body);
  }

  /**
   * Runs a job whose ranks are threads of this JVM, each with its own options. Unless the options
   * name a transport, it uses {@code local}, which needs no other module and opens no socket.
   * Returns when all ranks have ended, or throws what the first to fail threw. Interrupting the
   * caller aborts the job.
   */
  static void runInProcess(int ranks, IntFunction<JobOptions> options, Body body) {
    JobRunner.runOnThreads(factory().joinInProcess(ranks, options), body);
  }

  /** For frameworks that cannot hand over a lambda. End with {@link #finish} or {@link #abort}. */
  static Job join() {
    return join(JobOptions.defaults());
  }

  /** Collective. A process can be in one job at a time. */
  static Job join(JobOptions options) {
    return factory().join(options);
  }

  /** All ranks of the job. */
  Communicator world();

  /** For the C and Fortran bindings: how long they may warm the JIT up, by ORIEL_WARM_UP. */
  default Duration warmUpLimit() {
    return Duration.ZERO;
  }

  /**
   * Collective: closes this rank's open windows, waits for all ranks and releases everything. If
   * the job has failed, it releases everything and then throws PROC_FAILED. Later calls on the
   * job's objects are errors.
   */
  void finish();

  /**
   * Ends the job without waiting: every rank's calls throw PROC_FAILED, with this rank and the
   * cause. Releases everything. Does nothing after {@link #finish} or an earlier abort.
   */
  void abort(Throwable cause);

  private static Factory factory() {
    return ServiceLoader.load(Factory.class, Job.class.getClassLoader()).findFirst().orElseThrow();
  }
}

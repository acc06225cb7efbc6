package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_OTHER;
import static io.oriel.bindings.Abi.MPI_THREAD_MULTIPLE;
import static io.oriel.bindings.Abi.MPI_THREAD_SINGLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import io.oriel.Communicator;
import io.oriel.Job;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The process's one job, from MPI_Init to MPI_Finalize or its death. */
final class Lifecycle {
  /** In the order of jvm.h. */
  private enum Phase {
    NEW,
    RUNNING,
    FINISHED
  }

  /** Set by a launcher that shows the cause of an abort itself. */
  private static final boolean QUIET = Boolean.getBoolean("bindings.quiet");

  private static volatile Phase phase = Phase.NEW;
  private static volatile @Nullable Job job;
  private static volatile long phaseAddress;
  private static volatile long warmUpFunction;
  private static volatile long mainThread;
  private static volatile int threadLevel;

  /** Guarded by the class. */
  private static boolean dying;

  private Lifecycle() {}

  /** Takes the addresses of oriel_phase and oriel_warm_up, in jvm.h. */
  static void connect(long phaseVariable, long warmUp) {
    phaseAddress = phaseVariable;
    warmUpFunction = warmUp;
  }

  static boolean isRunning() {
    return phase == Phase.RUNNING;
  }

  static void checkRunning() {
    if (!isRunning()) {
      throw outOfTurn();
    }
  }

  static Communicator world() {
    return requireNonNull(job).world();
  }

  static void init() {
    join(MPI_THREAD_SINGLE);
  }

  /** Every call is safe from any thread, so any level can be granted. */
  static void initThread(int required, Cells provided) {
    join(Math.clamp(required, MPI_THREAD_SINGLE, MPI_THREAD_MULTIPLE));
    provided.set(threadLevel);
  }

  static void finish() {
    requireNonNull(job).finish();
    enter(Phase.FINISHED);
  }

  static void abort(int code) {
    die(new MpiError(MPI_ERR_OTHER, "MPI_Abort was called with code " + code), code);
  }

  static void threadLevel(Cells provided) {
    provided.set(threadLevel);
  }

  static void isMainThread(Cells flag) {
    flag.set(Thread.currentThread().threadId() == mainThread);
  }

  /** Fails the job and ends the process through C's exit, which flushes the program's files. */
  static synchronized void die(MpiError cause, int status) {
    if (dying) {
      // One of the program's exit handlers has called MPI.
      Native.callLibc("_exit", status);
    }
    dying = true;
    Job running = isRunning() ? job : null;
    try {
      if (running == null) {
        System.err.println("oriel: " + cause);
      } else {
        if (!QUIET) {
          System.err.println("oriel: rank " + MpiComm.worldRank() + " failed: " + cause);
        }
        running.abort(cause);
      }
      enter(Phase.FINISHED);
    } finally {
      Native.callLibc("exit", status);
    }
  }

  private static void join(int level) {
    if (phase != Phase.NEW) {
      throw outOfTurn();
    }
    job = Job.join();
    MpiComm.open(world());
    mainThread = Thread.currentThread().threadId();
    threadLevel = level;
    if (level == MPI_THREAD_MULTIPLE) {
      // The engine looks for threads that could end a stand-off, and cannot see those of C.
      Thread.ofPlatform()
          .daemon()
          .name("mpi-threads")
          .start(new Semaphore(0)::acquireUninterruptibly);
    }
    enter(Phase.RUNNING);
    Duration warmUpLimit = requireNonNull(job).warmUpLimit();
    if (warmUpLimit.isPositive()) {
      Native.call(warmUpFunction, warmUpLimit.toNanos());
    }
  }

  private static void enter(Phase next) {
    phase = next;
    JAVA_INT.varHandle().setVolatile(Native.MEMORY, phaseAddress, phaseCode(next));
  }

  private static int phaseCode(Phase of) {
    return switch (of) {
      case NEW -> 0;
      case RUNNING -> 1;
      case FINISHED -> 2;
    };
  }

  private static MpiError outOfTurn() {
    return new MpiError(
        MPI_ERR_OTHER,
        switch (phase) {
          case NEW -> "called before MPI_Init";
          case RUNNING -> "MPI is initialized already";
          case FINISHED -> "called after MPI_Finalize";
        });
  }
}

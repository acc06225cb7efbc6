package io.oriel.launcher.rank;

import io.oriel.spi.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The main class of a rank. A program that throws ends its JVM, whatever threads it has left. */
public final class RankMain {
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);

  private RankMain() {}

  /** Under {@code oriel run}: LAUNCHER_PID JOB_DIRECTORY CLASS [ARG...]. */
  public static void main(String[] args) {
    long launcher = Long.parseLong(args[0]);
    JobDirectory directory = new JobDirectory(Path.of(args[1]));
    RankFiles files = directory.rank(Integer.parseInt(System.getenv(Setting.RANK.variable())));
    ReportingFactory.reportTo(files);
    Thread.ofPlatform()
        .daemon()
        .name("oriel-launcher-watch")
        .start(() -> watch(launcher, directory));
    run(args[2], Arrays.copyOfRange(args, 3, args.length), files::report);
  }

  /** Under {@code oriel exec}, where there is no launcher to report to. */
  public static void runAlone(String className, String[] args) {
    run(className, args, thrown -> System.err.print("oriel: " + thrown.text()));
  }

  private static void run(String className, String[] args, Consumer<Thrown> report) {
    try {
      MainMethod.invoke(className, args);
    } catch (Throwable thrown) {
      try {
        report.accept(
            thrown instanceof RuntimeException error
                    && (error instanceof LaunchException || ReportingFactory.isJoinError(error))
                ? Thrown.atStart(error)
                : Thrown.byProgram(thrown));
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      } finally {
        System.exit(1);
      }
    }
  }

  /**
   * Cleans up after a launcher that was killed. It polls, because a thread blocked in a native read
   * would delay every normal exit of the JVM.
   */
  private static void watch(long launcher, JobDirectory directory) {
    while (isChildOf(launcher)) {
      LockSupport.parkNanos(WATCH_INTERVAL.toNanos());
    }
    try {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      directory.delete();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** A rank that has run out of descriptors or heap cannot tell, and assumes that it still is. */
  private static boolean isChildOf(long launcher) {
    try {
      return ProcessHandle.current().parent().map(parent -> parent.pid() == launcher).orElse(true);
    } catch (OutOfMemoryError e) {
      return true;
    }
  }
}

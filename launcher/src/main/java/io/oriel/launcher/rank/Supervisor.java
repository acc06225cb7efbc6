package io.oriel.launcher.rank;

import io.oriel.spi.ServiceThreads;
import io.oriel.spi.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The {@code oriel run} above this rank, if there is one. The rank's first use starts a watch. */
public final class Supervisor {
  private static final String PID = "launcher.pid";
  private static final String DIRECTORY = "launcher.job.directory";
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);
  private static final Optional<RankFiles> FILES =
      Optional.ofNullable(System.getProperty(DIRECTORY)).map(Supervisor::connect);

  private Supervisor() {}

  /** In the launcher: the options by which its ranks find it. */
  public static Stream<String> jvmOptions(JobDirectory directory) {
    return Stream.of(
        "-D" + PID + "=" + ProcessHandle.current().pid(),
        "-D" + DIRECTORY + "=" + directory.path());
  }

  static Optional<RankFiles> files() {
    return FILES;
  }

  private static RankFiles connect(String path) {
    JobDirectory directory = new JobDirectory(Path.of(path));
    long launcher = Long.parseLong(System.getProperty(PID));
    ServiceThreads.named("oriel-launcher-watch").start(() -> watch(launcher, directory));
    return directory.rank(Integer.parseInt(System.getenv(Setting.RANK.variable())));
  }

  /**
   * Cleans up after a launcher that was killed. It polls, because a thread blocked in a native read
   * would delay every normal exit of the JVM.
   */
  private static void watch(long launcher, JobDirectory directory) {
    while (descendsFrom(launcher)) {
      LockSupport.parkNanos(WATCH_INTERVAL.toNanos());
    }
    try {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      directory.delete();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** A rank that has run out of descriptors or heap cannot tell, and assumes that it still does. */
  private static boolean descendsFrom(long launcher) {
    try {
      Optional<ProcessHandle> above = ProcessHandle.current().parent();
      boolean unknown = above.isEmpty();
      while (above.isPresent() && above.get().pid() != launcher) {
        above = above.get().parent();
      }
      return unknown || above.isPresent();
    } catch (OutOfMemoryError e) {
      return true;
    }
  }
}

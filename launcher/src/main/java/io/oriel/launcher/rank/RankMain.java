package io.oriel.launcher.rank;

import java.util.Arrays;
import java.util.function.Consumer;

/** The main class of a rank. A program that throws ends its JVM, whatever threads it has left. */
public final class RankMain {
  private RankMain() {}

  /** Under {@code oriel run}: CLASS [ARG...]. */
  public static void main(String[] args) {
    RankFiles files = Supervisor.files().orElseThrow();
    run(args[0], Arrays.copyOfRange(args, 1, args.length), files::report);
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
}

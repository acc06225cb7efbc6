package io.oriel.launcher;

import io.oriel.launcher.bench.Bench;
import io.oriel.launcher.rank.LaunchException;
import io.oriel.launcher.rank.RankMain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bench",
    description = {
      "Measures latency, bandwidth and rate between two ranks.",
      "Under srun or mpirun, or with ORIEL_RANK set, it runs as one of the two."
    })
final class BenchCommand implements Callable<Integer> {
  /** The choices of TEST, for the help text. */
  static final class TestNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Bench.tests().iterator();
    }
  }

  @Mixin private RankOptions options = new RankOptions();

  @Option(names = Bench.CSV, description = "Prints test,bytes,value,unit instead of a table.")
  private boolean csv;

  @Parameters(
      paramLabel = "TEST",
      completionCandidates = TestNames.class,
      description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
  private List<String> tests = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (String test : tests) {
      if (!Bench.tests().contains(test)) {
        throw new LaunchException(
            "unknown test \"%s\"; the choices are %s"
                .formatted(test, String.join(", ", Bench.tests())));
      }
    }
    List<String> arguments = new ArrayList<>(tests);
    if (csv) {
      arguments.add(Bench.CSV);
    }
    if (Boolean.getBoolean("launcher.is.rank")) {
      runAsRank(arguments);
      return 0;
    }
    try (LocalJob job = new LocalJob(Bench.RANKS, options)) {
      return job.run(new Program(Program.orielClassPath(), Bench.class.getName(), arguments));
    }
  }

  private void runAsRank(List<String> arguments) {
    if (options.hasJvmOptions()) {
      throw new LaunchException(
          "as one rank of a job, bench takes JVM options in JAVA_OPTS, not by -J");
    }
    options.settings(1).forEach((setting, value) -> System.setProperty(setting.property(), value));
    RankMain.runAlone(Bench.class.getName(), arguments.toArray(String[]::new));
  }
}

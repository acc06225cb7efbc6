package io.oriel.launcher;

import io.oriel.launcher.rank.LaunchException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Runs a program as N ranks on this host.")
final class RunCommand implements Callable<Integer> {
  /** Each rank is a JVM, so more than this on one host is a slip of the hand. */
  private static final int MAX_RANKS = 1024;

  @Option(
      names = {"-n", "-np"},
      required = true,
      paramLabel = "N",
      description = "The number of ranks.")
  private int ranks;

  @Mixin private RankOptions options = new RankOptions();
  @Mixin private ProgramArguments program = new ProgramArguments();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (ranks < 1 || ranks > MAX_RANKS) {
      throw new LaunchException("-n is " + ranks + ", but must be from 1 to " + MAX_RANKS);
    }
    try (LocalJob job = new LocalJob(ranks, options)) {
      return job.run(
          program.isExecutable() ? program.executable() : program.resolve(job.classes()));
    }
  }
}

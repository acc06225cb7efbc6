package io.oriel.launcher;

import io.oriel.OrielException;
import io.oriel.Version;
import io.oriel.launcher.rank.LaunchException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the command line and runs a subcommand. */
@Command(
    name = "oriel",
    description = "Runs Java, C and Fortran programs that use MPI-style one-sided communication.",
    footer = {
      "%n'oriel cc' and 'oriel fc' compile and link C and Fortran, as mpicc does.",
      "After installing Oriel or a JDK, 'oriel rehearse' makes later jobs start sooner."
    },
    mixinStandardHelpOptions = true,
    versionProvider = Main.class,
    scope = ScopeType.INHERIT,
    subcommands = {RunCommand.class, ExecCommand.class, BenchCommand.class, DoctorCommand.class})
public final class Main implements IVersionProvider {
  public static void main(String[] args) {
    CommandLine line =
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler((error, _) -> explain(error))
            .setExecutionExceptionHandler((error, _, _) -> explain(error));
    // Everything after PROGRAM belongs to the program.
    line.getSubcommands()
        .forEach((name, command) -> command.setStopAtPositional(!name.equals("bench")));
    int status = line.execute(args);
    // After exec, the program's other threads may still be at work.
    if (status != 0) {
      System.exit(status);
    }
  }

  @Override
  public String[] getVersion() {
    return new String[] {"oriel " + Version.current()};
  }

  private static int explain(ParameterException error) {
    System.err.println("oriel: " + error.getMessage());
    UnmatchedArgumentException.printSuggestions(error, System.err);
    CommandLine command = error.getCommandLine();
    System.err.print("Usage: " + command.getHelp().synopsis("Usage: ".length()));
    System.err.println("See " + command.getCommandSpec().qualifiedName() + " --help.");
    return LaunchException.STATUS;
  }

  private static int explain(Exception error) {
    System.err.println(
        "oriel: "
            + (error instanceof LaunchException || error instanceof OrielException
                ? error.getMessage()
                : error));
    return LaunchException.STATUS;
  }
}

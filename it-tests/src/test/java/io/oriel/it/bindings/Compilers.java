package io.oriel.it.bindings;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;

/** Builds the programs in src/test/native with the project's own commands. */
public final class Compilers {
  private static final Path SOURCES = Command.ROOT.resolve("it-tests/src/test/native");

  private Compilers() {}

  /** Returns the path of what it built. Warnings fail it, so mpi.h must cause none. */
  public static String c(Path directory, String arguments) throws Exception {
    Needs.program("gcc");
    String flags = " -O1 -Wall -Wextra -Werror -pthread -lm";
    return build(directory, "cc " + arguments + flags);
  }

  static String fortran(Path directory, String arguments) throws Exception {
    Needs.program("gfortran");
    return build(directory, "fc -w " + arguments, "-J", directory.toString());
  }

  private static String build(Path directory, String words, String... more) throws Exception {
    String output = Files.createTempDirectory(directory, "build").resolve("a.out").toString();
    ProcessBuilder command = Oriel.command(words.split(" ", -1)).directory(SOURCES.toFile());
    Collections.addAll(command.command(), more);
    Collections.addAll(command.command(), "-o", output);
    assertThat(Oriel.output(command)).isEmpty();
    return output;
  }
}

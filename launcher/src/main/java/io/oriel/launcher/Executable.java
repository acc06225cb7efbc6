package io.oriel.launcher;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A C or Fortran program, or a script that runs one. Its MPI_Init starts the JVM. */
record Executable(String program, List<String> arguments) implements Launchable {
  /** A name without a slash is looked for on PATH, as a shell does. */
  static boolean exists(String program) {
    Stream<String> directories =
        program.contains("/")
            ? Stream.of("")
            : Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1));
    return directories
        .map(directory -> Path.of(directory, program))
        .anyMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file));
  }

  /** The variable has the form that {@code describe_jvm} in bin/native.sh prints. */
  @Override
  public void prepare(ProcessBuilder rank, List<String> jvmOptions) {
    List<String> jvm = new ArrayList<>();
    jvm.add(Path.of(System.getProperty("java.home"), "lib", "server", "libjvm.so").toString());
    jvm.addAll(jvmOptions);
    jvm.add("-Djava.class.path=" + System.getProperty("java.class.path"));
    jvm.add("-Dbindings.quiet=true");
    rank.environment().put("LIBMPI_ABI_JVM", String.join("\n", jvm));
    rank.command().addAll(List.of(System.getProperty("launcher.script"), "exec", program));
    rank.command().addAll(arguments);
  }
}

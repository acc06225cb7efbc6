package io.oriel.launcher;

import io.oriel.launcher.rank.LaunchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The part of a command line that names a program. */
final class ProgramArguments {
  @Option(
      names = {"-cp", "--class-path"},
      paramLabel = "PATH",
      description = "Where the program's classes and libraries are.")
  private @Nullable String userClassPath;

  @Parameters(
      index = "0",
      paramLabel = "PROGRAM",
      description = "A .java file, a jar, an executable, or with -cp the name of a class.")
  private String program = "";

  @Parameters(index = "1..*", paramLabel = "ARG", description = "Passed on to the program.")
  private List<String> arguments = new ArrayList<>();

  boolean isExecutable() {
    return userClassPath == null
        && !program.endsWith(".java")
        && !program.endsWith(".jar")
        && Executable.exists(program);
  }

  Executable executable() {
    return new Executable(program, arguments);
  }

  /** Compiles a source file into the given directory. */
  Program resolve(Path classes) throws IOException {
    List<String> classPath = new ArrayList<>(Program.orielClassPath());
    int programEntry = classPath.size();
    if (userClassPath != null) {
      for (String entry : Program.split(userClassPath)) {
        classPath.addAll(expand(entry));
      }
    }
    String mainClass = program;
    if (program.endsWith(".java")) {
      mainClass = SourceCompiler.compile(programFile(), classPath, classes);
      classPath.add(programEntry, classes.toString());
    } else if (program.endsWith(".jar")) {
      mainClass = mainClassOfJar();
      classPath.add(programEntry, program);
    } else if (userClassPath == null) {
      throw new LaunchException("cannot run \"%s\": %s".formatted(program, remedy()));
    }
    return new Program(classPath, mainClass, arguments);
  }

  private String remedy() {
    Path file = Path.of(program);
    if (program.matches("(?i).*\\.(c|cc|cpp|f|f90)")) {
      return "compile it first, with oriel cc or oriel fc";
    } else if (Files.isRegularFile(file) && Files.isExecutable(file)) {
      return "it is not on PATH; write ./" + program;
    }
    String cause = Files.exists(file) ? "it is not an executable file" : "there is no such file";
    return cause + "; give a .java file, a .jar file, an executable, or -cp PATH CLASS";
  }

  /** As for {@code java}, DIRECTORY/* stands for the jars in it. */
  private static List<String> expand(String entry) throws IOException {
    if (!entry.equals("*") && !entry.endsWith("/*")) {
      return List.of(entry);
    }
    Path directory = Path.of(entry.substring(0, entry.length() - 1));
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(Path::toString)
          .filter(name -> name.toLowerCase(Locale.ROOT).endsWith(".jar"))
          .sorted()
          .toList();
    }
  }

  private Path programFile() {
    Path file = Path.of(program);
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new LaunchException("there is no readable file " + file.toAbsolutePath());
    }
    return file;
  }

  private String mainClassOfJar() throws IOException {
    try (JarFile jar = new JarFile(programFile().toFile())) {
      Manifest manifest = jar.getManifest();
      String name =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
      if (name == null) {
        throw new LaunchException(
            "%s names no Main-Class in its manifest; use -cp %s CLASS".formatted(program, program));
      }
      return name.strip();
    } catch (ZipException e) {
      throw new LaunchException(program + " is not a jar: " + e.getMessage());
    }
  }
}

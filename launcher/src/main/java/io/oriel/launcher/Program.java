package io.oriel.launcher;

import io.oriel.launcher.rank.RankMain;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A program that is ready to run.
 *
 * @param classPath Oriel's own entries, then the program's
 */
record Program(List<String> classPath, String mainClass, List<String> arguments)
    implements Launchable {
  @Override
  public void prepare(ProcessBuilder rank, List<String> jvmOptions) {
    List<String> command = rank.command();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", joinedClassPath(), RankMain.class.getName(), mainClass));
    command.addAll(arguments);
  }

  static List<String> orielClassPath() {
    return split(System.getProperty("java.class.path"));
  }

  static List<String> split(String classPath) {
    return Stream.of(classPath.split(File.pathSeparator, -1)).toList();
  }

  String joinedClassPath() {
    return String.join(File.pathSeparator, classPath);
  }
}

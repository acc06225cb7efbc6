package io.oriel.launcher;

import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/**
 * A program that is ready to run.
 *
 * @param classPath Oriel's own entries, then the program's
 */
record Program(List<String> classPath, String mainClass, List<String> arguments) {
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

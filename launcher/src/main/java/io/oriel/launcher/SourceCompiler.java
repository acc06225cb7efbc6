package io.oriel.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import io.oriel.launcher.rank.LaunchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles a source file, and those that it uses from its tree, as {@code java FILE} would. */
final class SourceCompiler {
  private static final List<String> OPTIONS = List.of("-proc:none", "-g", "-Xprefer:source");

  private SourceCompiler() {}

  /** Returns the name of the main class. Errors go to stderr. */
  static String compile(Path source, List<String> classPath, Path output) throws IOException {
    AtomicBoolean failed = new AtomicBoolean();
    DiagnosticListener<JavaFileObject> errors =
        diagnostic -> {
          if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
            failed.set(true);
            System.err.println(diagnostic);
          }
        };
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = javac.getStandardFileManager(errors, null, UTF_8)) {
      files.setLocationFromPaths(
          StandardLocation.CLASS_PATH, classPath.stream().map(Path::of).toList());
      files.setLocationFromPaths(
          StandardLocation.CLASS_OUTPUT, List.of(Files.createDirectories(output)));
      JavaFileObject file = underAnyName(files.getJavaFileObjects(source).iterator().next());
      JavacTask task = (JavacTask) javac.getTask(null, files, errors, OPTIONS, null, List.of(file));
      CompilationUnitTree unit = task.parse().iterator().next();
      String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
      String mainClass = prefix + mainClass(unit);
      if (!failed.get()) {
        files.setLocationFromPaths(StandardLocation.SOURCE_PATH, sourceRoots(source, prefix));
        task.generate();
      }
      if (failed.get()) {
        throw new LaunchException(source + " does not compile");
      }
      if (mainClass.equals(prefix)) {
        throw new LaunchException(source + " declares no class");
      }
      return mainClass;
    }
  }

  /** Lets a public class have another name than its file. */
  private static JavaFileObject underAnyName(JavaFileObject file) {
    return new ForwardingJavaFileObject<>(file) {
      @Override
      public boolean isNameCompatible(String simpleName, Kind kind) {
        return !simpleName.endsWith("-info");
      }
    };
  }

  /** The first class that declares a main method; or else the first, which may inherit one. */
  private static String mainClass(CompilationUnitTree unit) {
    List<ClassTree> classes =
        unit.getTypeDecls().stream()
            .filter(ClassTree.class::isInstance)
            .map(ClassTree.class::cast)
            .toList();
    return classes.stream()
        .filter(SourceCompiler::declaresMain)
        .findFirst()
        .or(() -> classes.stream().findFirst())
        .map(type -> type.getSimpleName().toString())
        .orElse("");
  }

  private static boolean declaresMain(ClassTree type) {
    return type.getMembers().stream()
        .anyMatch(
            tree -> tree instanceof MethodTree method && method.getName().contentEquals("main"));
  }

  /** None for a file that lies outside its package's directory. */
  private static List<Path> sourceRoots(Path source, String packagePrefix) throws IOException {
    Path directory = Objects.requireNonNull(source.toRealPath().getParent());
    if (packagePrefix.isEmpty()) {
      return List.of(directory);
    }
    Path packagePath = Path.of(packagePrefix.replace('.', '/'));
    return directory.endsWith(packagePath)
        ? List.of(directory.resolve("../".repeat(packagePath.getNameCount())).normalize())
        : List.of();
  }
}

package io.oriel.launcher;

import io.oriel.launcher.rank.JobDirectory;
import io.oriel.launcher.rank.RankMain;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The rank is this very process, so it keeps the descriptors and signals that it was given. */
@Command(
    name = "exec",
    description =
        "Runs a program as one rank of the job that a launcher or the environment describes.")
final class ExecCommand implements Callable<Integer> {
  @Mixin private ProgramArguments program = new ProgramArguments();

  @Override
  public Integer call() throws IOException, ReflectiveOperationException {
    JobDirectory directory = JobDirectory.create();
    Runtime.getRuntime().addShutdownHook(new Thread(directory::delete));
    runHere(program.resolve(directory.classes()));
    return 0;
  }

  /**
   * Oriel and the program share one new class loader, as they share one under {@code run}, so each
   * finds the other's services. It stays open for the program's threads.
   */
  private static void runHere(Program program) throws IOException, ReflectiveOperationException {
    List<URL> urls = new ArrayList<>();
    for (String entry : program.classPath()) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    ClassLoader loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    System.setProperty("java.class.path", program.joinedClassPath());
    loader
        .loadClass(RankMain.class.getName())
        .getMethod("runAlone", String.class, String[].class)
        .invoke(null, program.mainClass(), program.arguments().toArray(String[]::new));
  }
}

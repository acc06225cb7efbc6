package io.oriel.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A child process with its output in files, ended with all its descendants on close. */
public final class Command implements AutoCloseable {
  public static final Path ROOT =
      Path.of(System.getProperty("project.root", "..")).toAbsolutePath().normalize();
  public static final String ORIEL = ROOT.resolve("bin/oriel").toString();

  /** How a process ended. */
  public record Result(int status, String out, String err) {}

  private final Path out;
  private final Path err;
  private final Process process;

  private Command(ProcessBuilder builder) throws IOException {
    out = Files.createTempFile("oriel-it", ".out");
    err = Files.createTempFile("oriel-it", ".err");
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    process.getOutputStream().close();
  }

  public static Command start(ProcessBuilder builder) throws IOException {
    return new Command(builder);
  }

  /** A builder that runs in the project's root. */
  public static ProcessBuilder of(String... command) {
    return new ProcessBuilder(command).directory(ROOT.toFile());
  }

  public static Result run(ProcessBuilder builder, Duration limit) throws Exception {
    try (Command command = start(builder)) {
      return command.await(limit);
    }
  }

  public Process process() {
    return process;
  }

  public String out() throws IOException {
    return new String(Files.readAllBytes(out), UTF_8);
  }

  public String err() throws IOException {
    return new String(Files.readAllBytes(err), UTF_8);
  }

  public Result await(Duration limit) throws Exception {
    if (!process.waitFor(limit)) {
      throw new AssertionError("still running after " + limit + "\n" + out() + err());
    }
    return new Result(process.exitValue(), out(), err());
  }

  /** Waits until standard output contains the text. */
  public void awaitOutput(String text, Duration limit) throws Exception {
    long deadline = System.nanoTime() + limit.toNanos();
    boolean ended = false;
    while (!out().contains(text)) {
      if (ended || System.nanoTime() > deadline) {
        throw new AssertionError("never printed " + text + "\n" + out() + err());
      }
      ended = process.waitFor(20, TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public void close() throws IOException {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    Files.delete(out);
    Files.delete(err);
  }
}

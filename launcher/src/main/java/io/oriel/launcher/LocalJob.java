package io.oriel.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.oriel.launcher.rank.JobDirectory;
import io.oriel.launcher.rank.RankFiles;
import io.oriel.launcher.rank.Supervisor;
import io.oriel.spi.Setting;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts a job's ranks on this host and watches them. The thread that calls {@link #run} does it
 * all, and never writes output before the ranks have ended, so a stalled reader cannot keep them
 * alive.
 */
final class LocalJob implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  /** After a failure, the time that ranks have to handle it and end by themselves. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** The time between SIGTERM and SIGKILL, for shutdown hooks. */
  private static final Duration TERMINATION = Duration.ofSeconds(1);

  /** What a shell reports for a writer that SIGPIPE ended. */
  private static final int CLOSED_PIPE_STATUS = 141;

  private record Exit(int rank, int status, Instant time) {}

  private final int size;
  private final Map<Setting, String> settings;
  private final List<String> jvmOptions;
  private final JobDirectory directory;
  private final Failures failures;
  private final BlockingQueue<Exit> exits;
  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final List<LineRelay> relays = new ArrayList<>();
  private final Object outputLock = new Object();
  private final Output out = new Output(new FileOutputStream(FileDescriptor.out), outputLock);
  private final Output err = new Output(new FileOutputStream(FileDescriptor.err), outputLock);
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean signalled;

  LocalJob(int size, RankOptions options) {
    this.size = size;
    this.settings = options.settings(size);
    this.jvmOptions = options.jvmOptions(size);
    this.failures = new Failures(size);
    this.exits = new ArrayBlockingQueue<>(size);
    this.directory = JobDirectory.create();
    Runtime.getRuntime().addShutdownHook(new Thread(this::onShutdown));
  }

  Path classes() {
    return directory.classes();
  }

  /** Returns the job's exit status. */
  int run(Launchable program) throws IOException, InterruptedException {
    ProcessBuilder builder = builder(program);
    for (int rank = 0; rank < size && !signalled; rank++) {
      start(builder, rank);
    }
    supervise();
    stopRanks();
    long endedAt = System.nanoTime();
    for (LineRelay relay : relays) {
      relay.drain(endedAt);
    }
    return signalled ? 0 : conclude();
  }

  @Override
  public void close() {
    stopRanks();
    directory.delete();
    closed.countDown();
  }

  private ProcessBuilder builder(Launchable program) throws IOException {
    ProcessBuilder builder = new ProcessBuilder();
    program.prepare(
        builder, Stream.concat(jvmOptions.stream(), Supervisor.jvmOptions(directory)).toList());
    Map<String, String> environment = builder.environment();
    settings.forEach((setting, value) -> environment.put(setting.variable(), value));
    environment.put(Setting.SIZE.variable(), Integer.toString(size));
    environment.put(Setting.COORDINATOR.variable(), "unix:" + directory.socket());
    environment.put(Setting.SECRET_FILE.variable(), directory.writeSecret().toString());
    return builder;
  }

  private void start(ProcessBuilder builder, int rank) throws IOException {
    builder.environment().put(Setting.RANK.variable(), Integer.toString(rank));
    builder.redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.from(new File("/dev/null")));
    Process process = builder.start();
    processes.add(process);
    relay(process.getInputStream(), out, rank + ".out");
    relay(process.getErrorStream(), err, rank + ".err");
    var _ =
        process
            .onExit()
            .thenRun(() -> exits.add(new Exit(rank, process.exitValue(), Instant.now())));
  }

  private void relay(InputStream source, Output output, String overflow) {
    LineRelay relay = new LineRelay(source, output, directory.path().resolve(overflow));
    relays.add(relay);
    relay.start();
  }

  /** Returns when all ranks have ended, or when those that are left must be stopped. */
  private void supervise() throws IOException, InterruptedException {
    int running = size;
    Exit firstCleanExit = null;
    long lastHealthy = System.nanoTime();
    while (running > 0 && !signalled && outputError() == null) {
      Exit exit = exits.poll(POLL.toNanos(), NANOSECONDS);
      // After the poll, so that a rank's report is always seen before its exit is judged.
      collectReports();
      if (exit != null) {
        running--;
        judge(exit);
        if (firstCleanExit == null && !failures.has(exit.rank)) {
          firstCleanExit = exit;
        }
      }
      int waiting = firstCleanExit == null ? -1 : rankThatWaitsToJoin();
      if (!failures.any() && waiting < 0) {
        lastHealthy = System.nanoTime();
      } else if (System.nanoTime() - lastHealthy > GRACE.toNanos()) {
        if (firstCleanExit != null && waiting >= 0) {
          failures.leftWithoutJoining(firstCleanExit.rank, firstCleanExit.time, waiting);
        }
        return;
      }
    }
  }

  private void collectReports() throws IOException {
    for (int rank = 0; rank < size; rank++) {
      if (!failures.has(rank)) {
        int reporter = rank;
        directory.rank(rank).thrown().ifPresent(thrown -> failures.threw(reporter, thrown));
      }
    }
  }

  private void judge(Exit exit) {
    RankFiles files = directory.rank(exit.rank);
    if (exit.status != 0) {
      failures.exited(exit.rank, exit.time, exit.status);
    } else if (files.isJoined() || files.isJoining()) {
      failures.leftWithoutFinishing(exit.rank, exit.time);
    }
  }

  private int rankThatWaitsToJoin() {
    for (int rank = 0; rank < size; rank++) {
      if (directory.rank(rank).isJoining()) {
        return rank;
      }
    }
    return -1;
  }

  private @Nullable IOException outputError() {
    return out.error() != null ? out.error() : err.error();
  }

  private int conclude() {
    failures.explanation().ifPresent(this::say);
    IOException lost = outputError();
    if (failures.any() || lost == null) {
      return failures.status();
    }
    if ("Broken pipe".equals(lost.getMessage())) {
      return CLOSED_PIPE_STATUS;
    }
    say("oriel: cannot pass on the job's output: " + lost.getMessage() + "\n");
    return 1;
  }

  private void say(String lines) {
    byte[] bytes = lines.getBytes(UTF_8);
    err.write(InputStream.nullInputStream(), bytes, bytes.length);
  }

  /** Signals through handles, because {@link Process#destroy} would drop unread output. */
  private void stopRanks() {
    List<Process> alive = processes.stream().filter(Process::isAlive).toList();
    List<ProcessHandle> family =
        alive.stream()
            .flatMap(rank -> Stream.concat(Stream.of(rank.toHandle()), rank.descendants()))
            .toList();
    family.forEach(ProcessHandle::destroy);
    awaitExits(alive);
    family.forEach(ProcessHandle::destroyForcibly);
    awaitExits(alive);
  }

  private static void awaitExits(List<Process> ranks) {
    long deadline = System.nanoTime() + TERMINATION.toNanos();
    try {
      for (Process rank : ranks) {
        rank.waitFor(deadline - System.nanoTime(), NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** On a signal, the JVM ends with that signal's status as soon as this returns. */
  private void onShutdown() {
    signalled = true;
    try {
      if (!closed.await(TERMINATION.multipliedBy(2).toNanos(), NANOSECONDS)) {
        close();
      }
    } catch (InterruptedException e) {
      close();
    }
  }
}

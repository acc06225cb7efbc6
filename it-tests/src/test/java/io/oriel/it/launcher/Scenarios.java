package io.oriel.it.launcher;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.LockMode;
import io.oriel.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.locks.LockSupport;

/** Programs for the launcher to run, chosen by the first argument. */
public final class Scenarios {
  static final String READY = "all ranks are ready";
  static final int CULPRIT = 2;
  static final int LONG_LINE = 300_000;

  private static final int RANK = Integer.parseInt(System.getenv().getOrDefault("ORIEL_RANK", "0"));

  private Scenarios() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "throw" -> failAfterReady(Scenarios::boom, Communicator::barrier);
      case "throw-among-busy" -> failAfterReady(Scenarios::boom, _ -> forever());
      case "halt" -> failAfterReady(_ -> Runtime.getRuntime().halt(7), Communicator::barrier);
      case "exit-0" -> failAfterReady(_ -> System.exit(0), Communicator::barrier);
      case "wait" -> failAfterReady(_ -> forever(), Communicator::barrier);
      case "throw-on-other-thread" -> {
        new Thread(() -> failAfterReady(Scenarios::boom, _ -> forever())).start();
        forever();
      }
      case "stubborn" -> stubborn();
      case "absent" -> {
        if (RANK != Integer.parseInt(args[1])) {
          Job.run(Communicator::barrier);
        }
      }
      case "lines" -> lines();
      case "long-lines" -> Job.run(Scenarios::longLines);
      case "unterminated" -> System.out.print("rank" + RANK);
      case "copy-input" -> System.in.transferTo(System.out);
      case "endless" -> endless();
      case "leave-child" -> leaveChild();
      case "secret" -> describeSecret();
      case "property" -> System.out.println(System.getProperty(args[1]));
      case "connected" -> Job.run(Scenarios::connected);
      default -> throw new IllegalArgumentException(args[0]);
    }
    System.out.flush();
  }

  private static void failAfterReady(Job.Body culprit, Job.Body others) {
    Job.run(
        world -> {
          world.barrier();
          if (world.rank() == CULPRIT) {
            System.out.println(READY + " " + ProcessHandle.current().pid());
            culprit.run(world);
          } else {
            others.run(world);
          }
        });
  }

  private static void boom(Communicator world) {
    new Thread(Scenarios::forever, "not a daemon").start();
    throw new IllegalStateException("boom at " + world.rank());
  }

  /** Has a child, and a shutdown hook that never returns. */
  private static void stubborn() throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(Scenarios::forever));
    new ProcessBuilder("sleep", "300").start();
    failAfterReady(_ -> forever(), Communicator::barrier);
  }

  private static void lines() {
    for (int line = 0; line < 2000; line++) {
      for (String piece : new String[] {"rank ", RANK + " ", "line ", line + "\n"}) {
        System.out.print(piece);
        System.out.flush();
      }
    }
  }

  /** Every rank is in the middle of a line, longer than any buffer, while it waits for the rest. */
  private static void longLines(Communicator world) {
    String half = Integer.toString(RANK).repeat(LONG_LINE / 2);
    for (int line = 0; line < 2; line++) {
      System.out.print(half);
      System.out.flush();
      world.barrier();
      System.out.println(half);
    }
  }

  private static void endless() {
    while (true) {
      System.out.println("more");
    }
  }

  private static void leaveChild() throws Exception {
    System.out.print(new ProcessBuilder("sleep", "300").inheritIO().start().pid());
    System.out.flush();
    Thread.sleep(300);
  }

  private static void describeSecret() throws IOException {
    Path secret = Path.of(System.getenv("ORIEL_SECRET_FILE"));
    System.out.println(
        PosixFilePermissions.toString(Files.getPosixFilePermissions(secret.getParent())));
    System.out.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)));
    System.out.println(Files.readString(secret));
  }

  private static void connected(Communicator world) {
    try (Window window = world.allocateWindow(8)) {
      int next = (world.rank() + 1) % world.size();
      window.lock(next, LockMode.SHARED);
      window.compareAndSwap(next, 0, 0L, 1L);
      window.unlock(next);
      world.barrier();
      System.out.println(READY);
      forever();
    }
  }

  private static void forever() {
    while (true) {
      LockSupport.park();
    }
  }
}

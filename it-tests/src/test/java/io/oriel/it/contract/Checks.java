package io.oriel.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.oriel.Communicator;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.Window;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** Assertions and small steps that many tests share. */
final class Checks {
  /** Asks for sizes and counts that suit an emulated machine. */
  static final boolean SMALL = Boolean.getBoolean("contract.small");

  /** What one of several threads does. */
  interface Task {
    void run(int thread) throws Exception;
  }

  private Checks() {}

  static int scaled(int full, int small) {
    return SMALL ? small : full;
  }

  static int next(Communicator world) {
    return (world.rank() + 1) % world.size();
  }

  static int previous(Communicator world) {
    return (world.rank() + world.size() - 1) % world.size();
  }

  /** Orders every rank's loads, stores and completed operations before all later ones. */
  static void settle(Communicator world, Window window) {
    window.sync();
    world.barrier();
    window.sync();
  }

  /** The call must throw this class of error, with each of the words in its message. */
  static void refused(ErrorClass expected, Runnable call, Object... words) {
    assertNames(catchThrowable(call::run), expected, words);
  }

  static void assertNames(Throwable thrown, ErrorClass expected, Object... words) {
    if (!(thrown instanceof OrielException error) || error.errorClass() != expected) {
      String found = thrown instanceof OrielException other ? other.errorClass() + " " : "";
      throw new AssertionError("expected " + expected + ", but got " + found + thrown, thrown);
    }
    for (Object word : words) {
      assertThat(error.getMessage())
          .containsPattern("(?<![A-Za-z0-9])" + Pattern.quote("" + word) + "(?![A-Za-z0-9])");
    }
  }

  /** Waits for a condition; the job's time-out bounds the wait. */
  static void eventually(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(1);
    }
  }

  /** Runs tasks at once, on platform and virtual threads by turns. The first failure is thrown. */
  static void inThreads(int count, Task task) throws Exception {
    CompletableFuture<Void> all = new CompletableFuture<>();
    AtomicInteger running = new AtomicInteger(count);
    for (int i = 0; i < count; i++) {
      int thread = i;
      Thread.Builder builder = i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
      builder
          .name("oriel-test-" + i)
          .start(
              () -> {
                Throwable thrown = catchThrowable(() -> task.run(thread));
                if (thrown != null) {
                  all.completeExceptionally(thrown);
                } else if (running.decrementAndGet() == 0) {
                  all.complete(null);
                }
              });
    }
    all.get();
  }
}

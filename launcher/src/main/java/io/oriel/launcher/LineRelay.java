package io.oriel.launcher;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Copies one stream of one rank to the launcher's, in whole lines. The start of a line that is
 * longer than the buffer waits in a file: holding the output for it instead could block a rank that
 * this one is waiting for.
 */
final class LineRelay {
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final Duration SILENCE = Duration.ofSeconds(1);

  private final InputStream source;
  private final Output output;
  private final Path overflow;
  private final Thread thread;

  // The thread reads into the buffer beyond held without the lock; all else happens under it.
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int held;
  private boolean overflowed;
  private boolean ended;
  private long lastActive = System.nanoTime();

  LineRelay(InputStream source, Output output, Path overflow) {
    this.source = source;
    this.output = output;
    this.overflow = overflow;
    this.thread = Thread.ofPlatform().daemon().name("oriel-relay").unstarted(this::relay);
  }

  void start() {
    thread.start();
  }

  /**
   * Waits for the rest of the output of a rank that ended at the given {@link System#nanoTime}. A
   * slow reader can take its time, but a silent child of the rank that holds the pipe open cannot.
   */
  void drain(long endedAt) throws InterruptedException {
    while (!thread.join(Duration.ofMillis(20)) && !endIfSilentSince(endedAt)) {}
  }

  private synchronized boolean endIfSilentSince(long endedAt) {
    long now = System.nanoTime();
    if (Math.min(now - endedAt, now - lastActive) > SILENCE.toNanos()) {
      end();
    }
    return ended;
  }

  private void relay() {
    try {
      int count;
      do {
        count = source.read(buffer, held, buffer.length - held);
      } while (count >= 0 && accept(count));
    } catch (IOException e) {
      output.fail(e);
    }
    end();
  }

  private synchronized boolean accept(int count) throws IOException {
    if (ended) {
      return false;
    }
    int searched = held;
    held += count;
    int lineEnd = held;
    while (lineEnd > searched && buffer[lineEnd - 1] != '\n') {
      lineEnd--;
    }
    if (lineEnd > searched) {
      pass(lineEnd);
      discard(lineEnd);
    } else if (held == buffer.length) {
      // One byte stays, so that a file is never pending with an empty buffer.
      try (OutputStream file = Files.newOutputStream(overflow, CREATE, APPEND)) {
        file.write(buffer, 0, held - 1);
      }
      overflowed = true;
      discard(held - 1);
    }
    lastActive = System.nanoTime();
    return true;
  }

  private synchronized void end() {
    try {
      if (!ended && held > 0) {
        pass(held);
      }
    } catch (IOException e) {
      output.fail(e);
    }
    ended = true;
  }

  private void pass(int length) throws IOException {
    try (InputStream head =
        overflowed
            ? Files.newInputStream(overflow, DELETE_ON_CLOSE)
            : InputStream.nullInputStream()) {
      overflowed = false;
      output.write(head, buffer, length);
    }
  }

  private void discard(int length) {
    held -= length;
    System.arraycopy(buffer, length, buffer, 0, held);
  }
}

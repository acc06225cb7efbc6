package io.oriel.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** The launcher's stdout or stderr, which all ranks share. Thread-safe. */
final class Output {
  private final OutputStream stream;
  private final Object lock;
  private boolean withinLine;
  private volatile @Nullable IOException error;

  /** Both streams take the same lock, because they are often the same pipe. */
  Output(OutputStream stream, Object lock) {
    this.stream = stream;
    this.lock = lock;
  }

  /** Writes the head and then {@code length} bytes, at least one, starting on a new line. */
  void write(InputStream head, byte[] bytes, int length) {
    synchronized (lock) {
      try {
        if (withinLine) {
          stream.write('\n');
        }
        head.transferTo(stream);
        stream.write(bytes, 0, length);
        withinLine = bytes[length - 1] != '\n';
      } catch (IOException e) {
        fail(e);
      }
    }
  }

  void fail(IOException cause) {
    error = cause;
  }

  /** Why output was lost, if any was. */
  @Nullable IOException error() {
    return error;
  }
}

package io.oriel.it.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** What ranks and their test share outside the job, in a file whose stores outlive a kill. */
final class Ledger {
  private static final VarHandle WORD = JAVA_LONG.varHandle();
  private static final int BYTES = 4096;

  /** What a rank counts for each target, once the call has returned. */
  enum Count {
    ATOMICS,
    FLUSHES
  }

  private final MemorySegment words;

  Ledger(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      words = channel.map(FileChannel.MapMode.READ_WRITE, 0, BYTES, Arena.ofAuto());
    }
  }

  void askToStop() {
    WORD.setVolatile(words, 0L, 1L);
  }

  boolean shouldStop() {
    return (long) WORD.getVolatile(words, 0L) != 0;
  }

  long get(Count count, int origin, int target) {
    return (long) WORD.getVolatile(words, offset(count, origin, target));
  }

  void set(Count count, int origin, int target, long value) {
    WORD.setVolatile(words, offset(count, origin, target), value);
  }

  private static long offset(Count count, int origin, int target) {
    int pair = origin * Load.RANKS + target;
    return Long.BYTES * (2L * pair + (count == Count.ATOMICS ? 1 : 2));
  }
}

package io.oriel.launcher;

import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.spi.Setting;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Two ranks in this process put, get and add over one transport. */
final class Loopback {
  private static final long PATTERN = 0x0102030405060708L;

  private Loopback() {}

  /** Why the transport does not work, with the remedy if there is one. */
  static Optional<String> problemWith(String transport) {
    JobOptions options =
        JobOptions.defaults()
            .withTransport(transport)
            .withSetting(Setting.METRICS_PORT.variable(), "")
            .withSetting(Setting.REPORT.variable(), "");
    try {
      Job.runInProcess(2, _ -> options, Loopback::exchange);
      return Optional.empty();
    } catch (OrielException | IllegalStateException e) {
      return Optional.of(
          String.valueOf(e.getMessage())
              .replaceFirst(
                  "^no allowed transport is usable. \\w+: (on rank \\d, )?", "unusable: "));
    }
  }

  private static void exchange(Communicator world) {
    int peer = 1 - world.rank();
    long[] read = new long[1];
    try (Window window = world.allocateWindow(Long.BYTES);
        Epoch _ = window.lock(peer, LockMode.EXCLUSIVE)) {
      window.put(peer, 0, MemorySegment.ofArray(new long[] {PATTERN}));
      window.flush(peer);
      long before = window.fetchAndOp(peer, 0, Op.SUM, 1L);
      window.flush(peer);
      window.get(peer, 0, MemorySegment.ofArray(read));
      window.flush(peer);
      if (before != PATTERN || read[0] != PATTERN + 1) {
        throw new IllegalStateException("wrong data: %x, then %x".formatted(before, read[0]));
      }
    }
  }
}

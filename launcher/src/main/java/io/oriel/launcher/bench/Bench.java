package io.oriel.launcher.bench;

import io.oriel.Communicator;
import io.oriel.Job;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;

/**
 * The benchmark's program: [--csv] [TEST...]. Rank 0 is the origin and prints; rank 1 is the
 * target. A row whose data is wrong has WRONG for its value, and the exit status is then 1.
 */
public final class Bench {
  public static final int RANKS = 2;
  public static final String CSV = "--csv";

  private static final long WINDOW_BYTES = 64L << 20;
  private static final long PAGE_BYTES = 4096;

  private final boolean csv;
  private final List<String> tests;
  private int status;

  private Bench(List<String> args) {
    csv = args.contains(CSV);
    tests = args.stream().filter(arg -> !arg.equals(CSV)).toList();
  }

  public static List<String> tests() {
    return Row.ALL.stream().map(Row::test).distinct().toList();
  }

  public static void main(String[] args) {
    Bench bench = new Bench(List.of(args));
    Job.run(bench::run);
    if (bench.status != 0) {
      System.exit(bench.status);
    }
  }

  private void run(Communicator world) {
    boolean prints = world.rank() == Workload.ORIGIN;
    if (world.size() != RANKS) {
      if (prints) {
        System.err.println("oriel: bench needs exactly 2 ranks, but the job has " + world.size());
      }
      status = 2;
      return;
    }
    MemorySegment buffer = Arena.global().allocate(WINDOW_BYTES, PAGE_BYTES);
    try (Window window = world.allocateWindow(WINDOW_BYTES, WindowOptions.named("bench"))) {
      if (prints) {
        print("test", "bytes", csv ? "value" : "on " + window.transport(), "unit");
      }
      for (Row row : Row.ALL) {
        if (tests.isEmpty() || tests.contains(row.test())) {
          String value = measure(world, window, buffer, row);
          if (prints) {
            print(row.test(), Integer.toString(row.bytes()), value, row.metric().unit);
          }
        }
      }
    }
  }

  private String measure(Communicator world, Window window, MemorySegment buffer, Row row) {
    Workload work = new Workload(world, window, buffer, row);
    work.prepare();
    double seconds = new Measurement(world, window, work, row).secondsPerIteration();
    if (!work.verify()) {
      status = 1;
      return "WRONG";
    }
    return String.format(Locale.ROOT, "%.4f", row.value(seconds));
  }

  private void print(String test, String bytes, String value, String unit) {
    System.out.println(
        csv
            ? String.join(",", test, bytes, value, unit)
            : "%-16s %8s %14s %s".formatted(test, bytes, value, unit));
  }
}

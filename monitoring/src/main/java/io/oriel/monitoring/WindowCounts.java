package io.oriel.monitoring;

import io.oriel.OrielException;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The counters of all windows that have one name and transport, which outlive those windows. Any
 * thread.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals index cells, and never leave the process.
final class WindowCounts {
  /** Of the calls that are instant on a mapped window, one in this many is timed. */
  static final int SAMPLE = 64;

  private static final List<Call> OPERATIONS = ofKind(Call.Kind.OPERATION);
  private static final List<Call> SYNCHRONIZATIONS = ofKind(Call.Kind.SYNCHRONIZATION);

  /** The operations come first among the calls. */
  private static final int OPERATION_COUNT = OPERATIONS.size();

  // A row holds, for each call, its count by size, its bytes, and its further operations of one
  // word; for each kind of wait, its count by time and its nanoseconds; and last the contended
  // locks. Totals are derived when read, so that an operation of one word costs one addition here.
  private static final int BYTES = Scale.SIZE_BUCKETS;
  private static final int WORDS = BYTES + 1;
  private static final int PER_CALL = WORDS + 1;
  private static final int PER_WAIT = Scale.TIME.buckets() + 1;
  private static final int WAITS =
      (1 + Math.max(OPERATIONS.getLast().ordinal(), SYNCHRONIZATIONS.getLast().ordinal()))
          * PER_CALL;
  private static final int CONTENDED = WAITS + Wait.values().length * PER_WAIT;

  private final String name;
  private final String transport;
  private final Cells cells;
  private final Cells.Row row;

  WindowCounts(String name, String transport, Cells cells, int rowIndex) {
    this.name = name;
    this.transport = transport;
    this.cells = cells;
    this.row = new Cells.Row(rowIndex, CONTENDED + 1);
  }

  static List<Call> ofKind(Call.Kind kind) {
    return Stream.of(Call.values()).filter(call -> call.kind() == kind).toList();
  }

  /** The series that tell transports apart. */
  List<Series> series() {
    List<Series> series = new ArrayList<>();
    for (Call call : OPERATIONS) {
      List<String> labels = List.of("window", name, "op", call.label(), "transport", transport);
      series.add(
          new Series.Counter(
              "rma.operations", "One-sided operations issued", labels, () -> calls(call)));
      series.add(
          new Series.Counter(
              "rma.bytes",
              "Payload of the one-sided operations issued",
              labels,
              () -> bytes(call)));
    }
    return series;
  }

  /** The series of a name, over a list that grows as the name appears on more transports. */
  static List<Series> series(String name, List<WindowCounts> parts) {
    List<Series> series = new ArrayList<>();
    List<String> window = List.of("window", name);
    for (Call call : SYNCHRONIZATIONS) {
      series.add(
          new Series.Counter(
              "sync.calls",
              "Synchronisation calls",
              List.of("window", name, "call", call.label()),
              () -> sum(parts, part -> part.calls(call))));
    }
    series.add(
        new Series.Counter(
            "locks.contended",
            "Locks that queued behind another rank",
            window,
            () -> sum(parts, WindowCounts::contended)));
    series.add(
        new Series.Histogram(
            "rma.size.bytes",
            "Payload of each one-sided operation",
            window,
            Scale.SIZE,
            bucket -> sum(parts, part -> part.operationsOfSize(bucket)),
            () -> sum(parts, WindowCounts::bytes)));
    for (Wait wait : Wait.values()) {
      series.add(
          new Series.Histogram(
              "sync.wait.seconds",
              "Time in synchronisation calls; flushes and unlocks of mapped windows are sampled",
              List.of("window", name, "wait", wait.label()),
              Scale.TIME,
              bucket -> sum(parts, part -> part.waits(wait, bucket)),
              () -> sum(parts, part -> part.nanos(wait))));
    }
    return series;
  }

  String name() {
    return name;
  }

  String transport() {
    return transport;
  }

  long operations() {
    return sum(OPERATIONS, this::calls);
  }

  long synchronizations() {
    return sum(SYNCHRONIZATIONS, this::calls);
  }

  long bytes() {
    return sum(OPERATIONS, this::bytes);
  }

  private long bytes(Call call) {
    return cells.sum(row, first(call) + BYTES) + Long.BYTES * cells.sum(row, first(call) + WORDS);
  }

  long operationsOfSize(int bucket) {
    return sum(OPERATIONS, call -> ofSize(call, bucket));
  }

  long waits(Wait wait, int bucket) {
    return cells.sum(row, first(wait) + bucket);
  }

  long nanos(Wait wait) {
    return cells.sum(row, first(wait) + PER_WAIT - 1);
  }

  long contended() {
    return cells.sum(row, CONTENDED);
  }

  CallObserver observer(boolean mapped, PeerCounts peers, ErrorCounts errors, Runnable onClose) {
    return new Counting(cells, row, mapped, peers, errors, onClose);
  }

  private long calls(Call call) {
    return IntStream.range(0, Scale.SIZE_BUCKETS).mapToLong(bucket -> ofSize(call, bucket)).sum();
  }

  private long ofSize(Call call, int bucket) {
    long words = bucket == Scale.sizeBucket(Long.BYTES) ? cells.sum(row, first(call) + WORDS) : 0;
    return cells.sum(row, first(call) + bucket) + words;
  }

  /** Unlike a test of its kind, this folds away where the call is a constant. */
  private static boolean isOperation(Call call) {
    return call.ordinal() < OPERATION_COUNT;
  }

  private static int first(Call call) {
    return call.ordinal() * PER_CALL;
  }

  private static int first(Wait wait) {
    return WAITS + wait.ordinal() * PER_WAIT;
  }

  private static <T> long sum(List<T> parts, ToLongFunction<T> figure) {
    return parts.stream().mapToLong(figure).sum();
  }

  /** The hot path of one window. */
  private static final class Counting implements CallObserver {
    private final Cells cells;
    private final Cells.Row row;
    private final boolean mapped;
    private final PeerCounts peers;
    private final ErrorCounts errors;
    private final Runnable onClose;
    private final Cells.Shortcut[] shortcuts = new Cells.Shortcut[Cells.STRIPES];

    // Most windows have one user, whose shortcut is kept two loads nearer. These are set once, by
    // that thread, and no other reads the arrays.
    private long firstThread;
    private long[] firstThreadsCalls = Cells.Shortcut.NONE.first();
    private long[] firstThreadsPeers = Cells.Shortcut.NONE.second();

    Counting(
        Cells cells,
        Cells.Row row,
        boolean mapped,
        PeerCounts peers,
        ErrorCounts errors,
        Runnable onClose) {
      this.cells = cells;
      this.row = row;
      this.mapped = mapped;
      this.peers = peers;
      this.errors = errors;
      this.onClose = onClose;
      Arrays.fill(shortcuts, Cells.Shortcut.NONE);
    }

    @Override
    public boolean entering(Call call) {
      return !isOperation(call) && shouldTime(Wait.of(call));
    }

    @Override
    public boolean entersOperations() {
      return false;
    }

    @Override
    public void completed(Call call, int peer, long bytes, long nanos) {
      if (isOperation(call)) {
        long thread = Thread.currentThread().threadId();
        if (thread == firstThread) {
          count(firstThreadsCalls, firstThreadsPeers, first(call), peer, bytes);
        } else {
          countAsAnother(thread, first(call), peer, bytes);
        }
      } else if (call.kind() == Call.Kind.SYNCHRONIZATION) {
        synchronised(call, nanos);
      }
    }

    @Override
    public void failed(Call call, OrielException error) {
      errors.count(error);
    }

    @Override
    public void lockContended() {
      cells.mine().add(row, CONTENDED, 1);
    }

    @Override
    public void deferredLockGranted(long nanos) {
      waited(cells.mine(), Wait.LOCK, nanos);
    }

    @Override
    public void closed() {
      onClose.run();
    }

    private static void count(long[] ofCalls, long[] ofPeers, int first, int peer, long bytes) {
      if (bytes == Long.BYTES) {
        Cells.Shortcut.increment(ofCalls, first + WORDS);
        PeerCounts.countWord(ofPeers, peer);
      } else {
        Cells.Shortcut.count(ofCalls, first + Scale.sizeBucket(bytes), first + BYTES, bytes);
        PeerCounts.countOperation(ofPeers, peer, bytes);
      }
    }

    private void countAsAnother(long thread, int first, int peer, long bytes) {
      Cells.Shortcut own = shortcuts[(int) thread & (Cells.STRIPES - 1)];
      if (own.threadId() != thread) {
        countTheLongWay(first, peer, bytes);
        return;
      }
      count(own.first(), own.second(), first, peer, bytes);
      if (firstThread == 0) {
        claim(own);
      }
    }

    private synchronized void claim(Cells.Shortcut own) {
      if (firstThread == 0) {
        firstThreadsCalls = own.first();
        firstThreadsPeers = own.second();
        firstThread = own.threadId();
      }
    }

    private void countTheLongWay(int first, int peer, long bytes) {
      Cells.Stripe stripe = cells.mine();
      stripe.count(row, first + Scale.sizeBucket(bytes), first + BYTES, bytes);
      peers.countOperation(stripe, peer, bytes);
      cells.keepShortcut(shortcuts, row, peers.row());
    }

    private boolean shouldTime(@Nullable Wait wait) {
      return wait != null
          && (!mapped
              || !wait.isInstantWhenMapped()
              || ThreadLocalRandom.current().nextInt(SAMPLE) == 0);
    }

    private void synchronised(Call call, long nanos) {
      Cells.Stripe stripe = cells.mine();
      stripe.add(row, first(call), 1);
      Wait wait = nanos < 0 ? null : Wait.of(call);
      if (wait != null) {
        waited(stripe, wait, nanos);
      }
    }

    private void waited(Cells.Stripe stripe, Wait wait, long nanos) {
      stripe.count(row, first(wait) + Scale.TIME.bucket(nanos), first(wait) + PER_WAIT - 1, nanos);
    }
  }
}

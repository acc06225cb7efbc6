package io.oriel.monitoring;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Rows of exact counters that many threads add to without a locked instruction.
 *
 * <p>A thread owns a stripe, which holds a private copy of each row that it has used. The stripe
 * passes, counts and all, to another thread once its owner has ended, so memory is bounded. A
 * thread that finds no stripe adds atomically to a shared one. A reader sums the stripes.
 */
final class Cells {
  static final int STRIPES = 64;

  private static final int PROBES = 4;

  /** Unused cells at each end of a row, which keep other threads' data off its cache lines. */
  private static final int PADDING = 8;

  private static final VarHandle CELL = MethodHandles.arrayElementVarHandle(long[].class);
  private static final VarHandle ROW = MethodHandles.arrayElementVarHandle(long[][].class);
  private static final VarHandle STRIPE = MethodHandles.arrayElementVarHandle(Stripe[].class);

  /** Names a row: its place among the rows, and how many counters it has. */
  record Row(int index, int length) {}

  /** One thread's copies of the rows, or the shared ones if there is no owner. */
  static final class Stripe {
    private final @Nullable Thread owner;
    private final long[][] rows;

    private Stripe(@Nullable Thread owner, long[][] rows) {
      this.owner = owner;
      this.rows = rows;
    }

    void add(Row row, int cell, long amount) {
      add(cells(row), PADDING + cell, amount);
    }

    /** Counts one event in a cell, and adds its amount to another. */
    void count(Row row, int countCell, int sumCell, long amount) {
      long[] cells = cells(row);
      add(cells, PADDING + countCell, 1);
      add(cells, PADDING + sumCell, amount);
    }

    private void add(long[] cells, int at, long amount) {
      if (owner != null) {
        // Oriel runs on 64-bit JVMs alone, where a reader never sees half of this store.
        cells[at] += amount;
      } else {
        CELL.getAndAdd(cells, at, amount);
      }
    }

    private long[] cells(Row row) {
      long[] cells = rows[row.index];
      return cells != null ? cells : create(row);
    }

    private long[] create(Row row) {
      long[] fresh = new long[row.length + 2 * PADDING];
      long[] earlier = (long[]) ROW.compareAndExchange(rows, row.index, (long[]) null, fresh);
      return earlier != null ? earlier : fresh;
    }

    private long read(Row row, int cell) {
      long[] cells = (long[]) ROW.getAcquire(rows, row.index);
      return cells == null ? 0 : (long) CELL.getOpaque(cells, PADDING + cell);
    }

    @SuppressWarnings("ReferenceEquality") // A subclass of Thread may override equals.
    private boolean isOwnedBy(Thread thread) {
      return owner == thread;
    }
  }

  /**
   * A thread's own copies of two rows, kept where it finds them in one step. It stays valid while
   * the thread lives, and no other thread ever has that id.
   */
  @SuppressWarnings("ArrayRecordComponent") // The JIT compiler trusts a record's fields.
  record Shortcut(long threadId, long[] first, long[] second) {
    static final Shortcut NONE = new Shortcut(0, new long[0], new long[0]);

    static void increment(long[] cells, int cell) {
      cells[PADDING + cell]++;
    }

    /** As {@link Stripe#count}, in one of the two rows. */
    static void count(long[] cells, int countCell, int sumCell, long amount) {
      cells[PADDING + countCell]++;
      cells[PADDING + sumCell] += amount;
    }
  }

  private final @Nullable Stripe[] stripes = new Stripe[STRIPES];
  private final Stripe shared;

  Cells(int rows) {
    shared = new Stripe(null, new long[rows][]);
  }

  /** The stripe that the calling thread must add to. */
  Stripe mine() {
    Thread thread = Thread.currentThread();
    // A plain read will do: only this thread stores a stripe that it owns, and none replaces that.
    Stripe stripe = stripes[(int) thread.threadId() & (STRIPES - 1)];
    return stripe != null && stripe.isOwnedBy(thread) ? stripe : search(thread);
  }

  /**
   * Stores the calling thread's shortcut at its id modulo {@link #STRIPES}, if it owns the stripe
   * of that number. So no two live threads compete for one place.
   */
  void keepShortcut(Shortcut[] shortcuts, Row first, Row second) {
    Thread thread = Thread.currentThread();
    int slot = slot(thread, 0);
    Stripe stripe = stripes[slot];
    if (stripe != null && stripe.isOwnedBy(thread)) {
      shortcuts[slot] = new Shortcut(thread.threadId(), stripe.cells(first), stripe.cells(second));
    }
  }

  long sum(Row row, int cell) {
    long sum = shared.read(row, cell);
    for (int slot = 0; slot < STRIPES; slot++) {
      Stripe stripe = (Stripe) STRIPE.getAcquire(stripes, slot);
      sum += stripe == null ? 0 : stripe.read(row, cell);
    }
    return sum;
  }

  private Stripe search(Thread thread) {
    for (int probe = 1; probe < PROBES; probe++) {
      Stripe stripe = stripes[slot(thread, probe)];
      if (stripe != null && stripe.isOwnedBy(thread)) {
        return stripe;
      }
    }
    for (int probe = 0; probe < PROBES; probe++) {
      int slot = slot(thread, probe);
      Stripe old = (Stripe) STRIPE.getAcquire(stripes, slot);
      // Seeing that a thread has ended orders its last additions before ours.
      if (old == null || !requireNonNull(old.owner).isAlive()) {
        Stripe taken = new Stripe(thread, old == null ? new long[shared.rows.length][] : old.rows);
        if (STRIPE.compareAndSet(stripes, slot, old, taken)) {
          return taken;
        }
      }
    }
    return shared;
  }

  private static int slot(Thread thread, int probe) {
    return ((int) thread.threadId() + probe) & (STRIPES - 1);
  }
}

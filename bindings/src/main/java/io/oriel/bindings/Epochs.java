package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ASSERT;
import static io.oriel.bindings.Abi.MPI_ERR_LOCKTYPE;
import static io.oriel.bindings.Abi.MPI_LOCK_EXCLUSIVE;
import static io.oriel.bindings.Abi.MPI_LOCK_SHARED;
import static io.oriel.bindings.Abi.MPI_MODE_NOCHECK;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;

import io.oriel.Assertion;
import io.oriel.Group;
import io.oriel.LockMode;
import java.util.List;
import java.util.stream.IntStream;

/** The synchronisation calls. A lock or flush of MPI_PROC_NULL does nothing. */
final class Epochs {
  /** In the order of the MPI_MODE_ bits, from MPI_MODE_NOCHECK up. */
  private static final List<Assertion> BITS =
      List.of(
          Assertion.NOCHECK,
          Assertion.NOPRECEDE,
          Assertion.NOPUT,
          Assertion.NOSTORE,
          Assertion.NOSUCCEED);

  /** Every set of assertions, so that no call allocates one. */
  private static final Assertion[][] SETS =
      IntStream.range(0, 1 << BITS.size())
          .mapToObj(
              set ->
                  BITS.stream()
                      .filter(each -> (set >> BITS.indexOf(each) & 1) != 0)
                      .toArray(Assertion[]::new))
          .toArray(Assertion[][]::new);

  private Epochs() {}

  static void fence(int modes, MpiWindow win) {
    win.window.fence(assertions(modes));
  }

  static void lock(int type, int rank, int modes, MpiWindow win) {
    LockMode mode =
        switch (type) {
          case MPI_LOCK_SHARED -> LockMode.SHARED;
          case MPI_LOCK_EXCLUSIVE -> LockMode.EXCLUSIVE;
          default ->
              throw new MpiError(
                  MPI_ERR_LOCKTYPE,
                  "the lock type is " + type + ", not MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE");
        };
    if (rank != MPI_PROC_NULL) {
      win.window.lock(rank, mode, assertions(modes));
    }
  }

  static void unlock(int rank, MpiWindow win) {
    if (rank != MPI_PROC_NULL) {
      win.window.unlock(rank);
    }
  }

  static void lockAll(int modes, MpiWindow win) {
    win.window.lockAll(assertions(modes));
  }

  static void unlockAll(MpiWindow win) {
    win.window.unlockAll();
  }

  static void flush(int rank, MpiWindow win) {
    if (rank != MPI_PROC_NULL) {
      win.window.flush(rank);
    }
  }

  static void flushAll(MpiWindow win) {
    win.window.flushAll();
  }

  static void flushLocal(int rank, MpiWindow win) {
    if (rank != MPI_PROC_NULL) {
      win.window.flushLocal(rank);
    }
  }

  static void flushLocalAll(MpiWindow win) {
    win.window.flushLocalAll();
  }

  static void sync(MpiWindow win) {
    win.window.sync();
  }

  static void post(Group origins, int modes, MpiWindow win) {
    win.window.post(origins, assertions(modes));
  }

  static void start(Group targets, int modes, MpiWindow win) {
    win.window.start(targets, assertions(modes));
  }

  static void complete(MpiWindow win) {
    win.window.complete();
  }

  static void await(MpiWindow win) {
    win.window.await();
  }

  static void test(MpiWindow win, Cells flag) {
    flag.set(win.window.test());
  }

  private static Assertion[] assertions(int modes) {
    if ((modes & ~((SETS.length - 1) * MPI_MODE_NOCHECK)) != 0) {
      throw new MpiError(MPI_ERR_ASSERT, modes + " is not a set of a window's MPI_MODE_ flags");
    }
    return SETS[modes / MPI_MODE_NOCHECK];
  }
}

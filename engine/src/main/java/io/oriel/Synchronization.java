package io.oriel;

/**
 * A window's epochs. They belong to the rank, not to a thread. A rank has one kind of access epoch
 * at a time on a window: fence, start, {@code lockAll}, or locks on distinct targets. Any other
 * sequence is RMA_SYNC; but a fence with no operation since does not count as open. An assertion
 * that a call does not take is ASSERT.
 */
public interface Synchronization {
  /**
   * Collective: completes all operations since the last fence, and opens an epoch on every target.
   * Takes NOSTORE, NOPUT, NOPRECEDE and NOSUCCEED.
   */
  void fence(Assertion... assertions);

  void fence();

  /**
   * Opens an epoch on one target. Locks are granted in the order requested, shared ones too, so
   * take nested locks in ascending rank order. A lock on another rank may be acquired as late as
   * the first flush or unlock; one on this rank, or in a shared window, is held on return. Takes
   * NOCHECK.
   */
  Epoch lock(int target, LockMode mode, Assertion... assertions);

  Epoch lock(int target, LockMode mode);

  /** Completes this rank's operations at the target and releases the lock. */
  void unlock(int target);

  /** Takes a shared lock on every rank, in ascending order. Takes NOCHECK, which makes it free. */
  Epoch lockAll(Assertion... assertions);

  Epoch lockAll();

  void unlockAll();

  /** In a lock epoch: completes earlier operations on the target, both here and there. */
  void flush(int target);

  void flushAll();

  /** In a lock epoch: waits for the results of earlier operations on the target. */
  void flushLocal(int target);

  void flushLocalAll();

  /**
   * A full memory fence, allowed at any time. Call it in every turn of a loop that polls local
   * memory, or the compiler may hoist the load.
   */
  void sync();

  /** Exposes this rank's memory to the origins, without waiting. Takes NOCHECK, NOSTORE, NOPUT. */
  void post(Group origins, Assertion... assertions);

  void post(Group origins);

  /** Opens an epoch on the targets, waiting until each has posted to this rank. Takes NOCHECK. */
  Epoch start(Group targets, Assertion... assertions);

  Epoch start(Group targets);

  /** Ends the epoch that {@code start} opened. */
  void complete();

  /** MPI_Win_wait: ends the exposure once all origins have completed and their data is here. */
  void await();

  /** As {@link #await} if that would not wait; otherwise false, and the exposure goes on. */
  boolean test();
}

package io.oriel.engine.rma;

import io.oriel.LockMode;
import io.oriel.engine.wire.Wait;

/**
 * A fair lock made of two of the target's control words. A writer adds 1 and a reader 2^32: to
 * REQUESTED for a ticket, and to RELEASED when done. A writer enters when everything before its
 * ticket is released, a reader when the writers are. Both words overflow alike, so need no reset.
 */
public abstract class TicketLocking implements Component {
  /** The size of a rank's control words, zeroed at first. Hot words have their own cache lines. */
  public static final int CONTROL_BYTES = 4096;

  static final long REQUESTED = 0;
  static final long RELEASED = 128;

  static final long WRITER = 1;
  private static final long READER = 1L << Integer.SIZE;

  /** Where a subclass's own words start. */
  static final long FIRST_FREE_WORD = 256;

  final Peers peers;

  /** What RELEASED held just after the ticket that {@link #takeTicket} last returned. */
  long releasedAtEntry;

  private boolean contended;

  TicketLocking(Peers peers) {
    this.peers = peers;
  }

  abstract long takeTicket(int target, long amount);

  abstract long readReleased(int target);

  /** Passes the time until the next read of RELEASED, which last held {@code released}. */
  abstract void idle(Wait wait, int target, int writersAhead, long released);

  /** Completes all operations on the target, and then adds to RELEASED. */
  abstract void release(int target, long amount);

  @Override
  public final void lock(int target, LockMode mode, boolean mayDefer) {
    long ticket = takeTicket(target, amount(mode));
    long released = releasedAtEntry;
    if (!admits(mode, ticket, released)) {
      queue(target, mode, ticket, released);
    }
  }

  @Override
  public final void unlock(int target, LockMode mode) {
    release(target, amount(mode));
  }

  @Override
  public final boolean takeContended() {
    boolean was = contended;
    contended = false;
    return was;
  }

  /** Sleeps only while the queue stands still. */
  private void queue(int target, LockMode mode, long ticket, long firstSeen) {
    Wait wait = peers.pollFor("the lock", target);
    for (long released = firstSeen; !admits(mode, ticket, released); ) {
      idle(wait, target, (int) (ticket - released), released);
      long before = released;
      released = readReleased(target);
      if (released != before) {
        wait.advanced();
      }
    }
    contended = true;
  }

  private static long amount(LockMode mode) {
    return mode == LockMode.EXCLUSIVE ? WRITER : READER;
  }

  private static boolean admits(LockMode mode, long ticket, long released) {
    return mode == LockMode.EXCLUSIVE ? released == ticket : (int) released == (int) ticket;
  }
}

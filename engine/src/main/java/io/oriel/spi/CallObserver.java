package io.oriel.spi;

import io.oriel.OrielException;

/**
 * Sees the calls on one window or communicator, on the threads that make them, many at once and
 * outside the engine's lock. This is the hot path: do not block or allocate.
 */
public interface CallObserver {
  CallObserver NONE = new CallObserver() {};

  /** The peer of a call that has none, or several. For a probe, it means a miss. */
  int NO_PEER = -1;

  /** Before each call. If it returns true, the engine times this one. */
  default boolean entering(Call call) {
    return false;
  }

  /** Asked once. Return false if {@link #entering} may be skipped for puts, gets and atomics. */
  default boolean entersOperations() {
    return true;
  }

  /**
   * After each call that succeeded.
   *
   * @param peer the target, destination, source or root, as a rank of the whole job
   * @param bytes the payload at the target; of a message; for a non-blocking receive, 0; for {@code
   *     sendRecv}, the bytes sent; for a collective, this rank's part
   * @param nanos how long the call took, if any observer asked and it is no deferred lock;
   *     otherwise negative
   */
  default void completed(Call call, int peer, long bytes, long nanos) {}

  /** After each call that threw, in place of {@link #completed}. */
  default void failed(Call call, OrielException error) {}

  /**
   * A lock call that returned before its grant is not timed. This follows instead, in the next
   * flush or unlock, with the time that the rank spent queued behind others once it needed the
   * lock.
   */
  default void deferredLockGranted(long nanos) {}

  /**
   * A lock had to queue behind another rank. Called in the lock, or in the next flush or unlock.
   */
  default void lockContended() {}

  /** Called after the closing call has completed. Calls that are refused later still fail here. */
  default void closed() {}
}

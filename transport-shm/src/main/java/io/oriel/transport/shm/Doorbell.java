package io.oriel.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The head of a rank's file, through which peers get its attention: a futex word, and a bit for
 * each sender whose ring the rank is not watching.
 *
 * <p>No wake-up is lost, because each side writes before it reads, all with volatile order: the
 * sleeper arms and then looks for work, and a peer publishes work and then looks at the word.
 */
final class Doorbell {
  private static final VarHandle INT = JAVA_INT.varHandle().withInvokeExactBehavior();
  private static final VarHandle LONG = JAVA_LONG.varHandle().withInvokeExactBehavior();
  private static final long STATE = 0;
  private static final long KNOCKS = Ring.LINE_BYTES;
  private static final int AWAKE = 0;
  private static final int ARMED = 1;
  private static final long FUTEX_WAIT = 0;
  private static final long FUTEX_WAKE = 1;

  private final MemorySegment memory;

  Doorbell(MemorySegment memory) {
    this.memory = memory;
  }

  /** The size of the head in a job of this many ranks. */
  static long bytes(int ranks) {
    return Math.ceilDiv(KNOCKS + (long) Long.BYTES * words(ranks), Ring.PAGE_BYTES)
        * Ring.PAGE_BYTES;
  }

  static int words(int senders) {
    return Math.ceilDiv(senders, Long.SIZE);
  }

  void arm() {
    INT.setVolatile(memory, STATE, ARMED);
  }

  void disarm() {
    INT.setVolatile(memory, STATE, AWAKE);
  }

  /** Returns at once unless still armed. */
  void sleep() {
    Syscall.FUTEX.attempt(memory.address() + STATE, FUTEX_WAIT, ARMED);
  }

  /** While the owner is awake this only reads a line that stays in the caller's cache. */
  void ring() {
    if ((int) INT.getVolatile(memory, STATE) == ARMED
        && (int) INT.getAndSet(memory, STATE, AWAKE) == ARMED) {
      Syscall.FUTEX.attempt(memory.address() + STATE, FUTEX_WAKE, 1);
    }
  }

  void knock(int sender) {
    long _ = (long) LONG.getAndBitwiseOr(memory, offsetOf(sender / Long.SIZE), 1L << sender);
  }

  /** Takes the knocks of 64 senders. */
  long takeKnocks(int word) {
    long offset = offsetOf(word);
    return (long) LONG.getVolatile(memory, offset) == 0
        ? 0
        : (long) LONG.getAndSet(memory, offset, 0L);
  }

  private static long offsetOf(int word) {
    return KNOCKS + (long) Long.BYTES * word;
  }
}

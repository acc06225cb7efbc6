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
 *
 * <p>A peer may be stopped or killed halfway through a ring. So the word says AWAKE only once the
 * kernel has been told, and until then every other ringer tells it too. The word's upper bits
 * number the sleep, so that a ringer that resumes late cannot mark a later one.
 */
class Doorbell {
  private static final VarHandle INT = JAVA_INT.varHandle().withInvokeExactBehavior();
  private static final VarHandle LONG = JAVA_LONG.varHandle().withInvokeExactBehavior();
  private static final long STATE = 0;
  private static final long KNOCKS = Ring.LINE_BYTES;
  private static final int AWAKE = 0;
  private static final int ARMED = 1;
  private static final int RINGING = 2;
  private static final int NEXT_SLEEP = 4;
  private static final long FUTEX_WAIT = 0;
  private static final long FUTEX_WAKE = 1;

  private final MemorySegment memory;

  /** The word for the latest sleep. The sleeping thread only. */
  private int armed = ARMED;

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
    armed += NEXT_SLEEP;
    INT.setVolatile(memory, STATE, armed);
  }

  void disarm() {
    INT.setVolatile(memory, STATE, AWAKE);
  }

  /** Returns at once unless still armed. */
  void sleep() {
    Syscall.FUTEX.attempt(memory.address() + STATE, FUTEX_WAIT, armed);
  }

  /** While the owner is awake this only reads a line that stays in the caller's cache. */
  void ring() {
    int state = (int) INT.getVolatile(memory, STATE);
    if (state != AWAKE) {
      int ringing = state | RINGING;
      // If this fails, the word has left the value that the sleeper would block on all the same.
      boolean _ = (boolean) INT.compareAndSet(memory, STATE, state, ringing);
      wakeSleeper();
      boolean _ = (boolean) INT.compareAndSet(memory, STATE, ringing, AWAKE);
    }
  }

  /** Tests override it, to stop a ringer on either side of the system call. */
  void wakeSleeper() {
    Syscall.FUTEX.attempt(memory.address() + STATE, FUTEX_WAKE, 1);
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

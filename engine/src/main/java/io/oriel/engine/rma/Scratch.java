package io.oriel.engine.rma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;

/** Small buffers for the results that calls wait for: one per waiting thread, then reused. */
public final class Scratch {
  static final int WORDS = 256;

  private final ArrayDeque<MemorySegment> free = new ArrayDeque<>();

  /** A call that the job's end cuts short need not give it back. */
  MemorySegment take() {
    return free.isEmpty() ? Arena.ofAuto().allocate(JAVA_LONG, WORDS) : free.pop();
  }

  void give(MemorySegment buffer) {
    free.push(buffer);
  }
}

package io.oriel.engine.message;

import io.oriel.spi.Call;

/**
 * One collective call, as ranks compare it: its place in the communicator's sequence, the call, and
 * the root.
 */
record Step(long sequence, Call call, int root) {
  static final int NO_ROOT = 0;
  static final Step NONE = new Step(0, Call.BARRIER, NO_ROOT);

  private static final Call[] CALLS = Call.values();
  private static final int CALL_BITS = 7;
  private static final int SEQUENCE_BITS = 7;

  Step next(Call nextCall, int nextRoot) {
    return new Step(sequence + 1, nextCall, nextRoot);
  }

  /** The tag of its messages: the call, and the low bits of the rest. */
  @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
  int tag() {
    int place = (int) sequence & ((1 << SEQUENCE_BITS) - 1);
    return ((root << SEQUENCE_BITS | place) << CALL_BITS | call.ordinal()) & Integer.MAX_VALUE;
  }

  static Call callOf(int tag) {
    return CALLS[(tag & ((1 << CALL_BITS) - 1)) % CALLS.length];
  }

  /** How another rank's step, of which only the tag is known, differs from this one. */
  String contrast(int rank, int otherRank, int otherTag) {
    Call otherCall = callOf(otherTag);
    int otherRoot = otherTag >>> (CALL_BITS + SEQUENCE_BITS);
    if (otherCall != call) {
      return "rank %d called %s while rank %d called %s"
          .formatted(rank, call.methodName(), otherRank, otherCall.methodName());
    }
    return otherRoot != root
        ? "rank %d gave %s root %d, but rank %d gave root %d"
            .formatted(rank, call.methodName(), root, otherRank, otherRoot)
        : "ranks %d and %d differed in a collective call before this %s"
            .formatted(rank, otherRank, call.methodName());
  }
}

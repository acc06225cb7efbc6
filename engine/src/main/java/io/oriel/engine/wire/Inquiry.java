package io.oriel.engine.wire;

/** How a collective call that waits long asks whether a rank has entered it. Under the lock. */
public interface Inquiry {
  /** The call, for a message. */
  String call();

  /** What stands for this very call, by identity, in {@link Standoff#sharedWith}. */
  Object key();

  /**
   * Posts the question, whose {@code detail} is for the receiver's {@link Standoff}. Does nothing
   * if that rank of the whole job has no part in the call.
   */
  void ask(int worldRank, int detail);
}

package io.oriel.engine.wire;

/** How a collective call that waits long asks whether a rank has entered it. Under the lock. */
public interface Inquiry {
  /** The call, for a message. */
  String call();

  /** What stands for this very call, by identity, in {@link Standoff#sharedWith}. */
  Object key();

  /**
   * Posts the question to the rank that is waited for, which the call chooses if that is {@link
   * Wait#ANY_PEER}. The {@code detail} is for the receiver's {@link Standoff}.
   */
  void ask(int worldRank, int detail);
}

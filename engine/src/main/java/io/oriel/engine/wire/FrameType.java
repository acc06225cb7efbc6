package io.oriel.engine.wire;

/**
 * The kinds of frame, and what their fields mean. In a window's frames, {@code id} is the
 * receiver's id for the window and {@code token} the sender's rank in it.
 */
public enum FrameType {
  /**
   * Store the payload at {@code offset}. Unless {@code extra} is 0, only so many bytes go there,
   * and pairs follow: another offset, and as many bytes for it.
   */
  PUT,
  /** Store the payload in pieces of {@code detail} bytes, {@code extra} apart. */
  PUT_STRIDED,
  /** Reply with {@code extra} bytes from {@code offset}. */
  GET,
  /** As PUT, combining; {@code detail} has the operation and element. */
  ACCUMULATE,
  /** Combine the whole payload, and reply with the old {@code extra} bytes. */
  GET_ACCUMULATE,
  /** The payload has the expected and the new bits, as longs. Reply with the old element. */
  COMPARE_AND_SWAP,
  /** Reply, with nothing, whether {@code extra} bytes from {@code offset} are attached. */
  CHECK,
  /** Reply, with nothing. */
  FLUSH,
  /** Queue for the lock; exclusive if {@code detail} is 1. Later requests wait for the grant. */
  LOCK,
  /** Reply, then release the lock. */
  UNLOCK,
  /** Bytes from {@code offset} of the answer to the oldest request; {@code detail} has flags. */
  REPLY,
  /** Raise tally number {@code offset}: a round of a fence, a post or a complete. */
  SIGNAL,
  /** An {@link Inquiry}: the sender has long been waiting in fence number {@code offset}. */
  IN_FENCE,
  /** An inquiry: the sender has long been waiting for all ranks to close the window. */
  IN_FREE,
  /** The sender, and all ranks below it in the tree, have closed the window. */
  CLOSED,
  /** All ranks have closed the window. */
  RELEASE,
  /** A whole message for mailbox {@code id}, from rank {@code token}, with tag {@code extra}. */
  EAGER,
  /**
   * As EAGER, announcing {@code offset} bytes. The send's id is in the high half of {@code extra},
   * and the payload, if any, describes registered memory to read.
   */
  OFFER,
  /** Stream {@code offset} bytes of send {@code id} to receive {@code token}; 0 ends the send. */
  ACCEPT,
  /** Bytes from {@code offset} for receive {@code id}. */
  DATA,
  /** The receiver has freed {@code offset} bytes of eager credit. */
  CREDIT,
  /**
   * An inquiry: the sender has long been waiting in collective number {@code offset}, whose tag is
   * {@code extra}.
   */
  IN_COLLECTIVE;

  private static final FrameType[] BY_CODE = values();

  /** The first word of a header. */
  @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
  public int with(int detail) {
    return detail << Byte.SIZE | ordinal();
  }

  public int plain() {
    return with(0);
  }

  public boolean isForWindow() {
    return compareTo(EAGER) < 0;
  }

  static FrameType of(int kind) {
    int code = kind & 0xff;
    if (code >= BY_CODE.length) {
      throw new MalformedFrameException("unknown type " + code);
    }
    return BY_CODE[code];
  }
}

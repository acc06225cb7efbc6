package io.oriel.engine.rma;

import io.oriel.Element;
import io.oriel.Op;
import io.oriel.engine.wire.Frame;

/** The details of frames between an origin and an agent. */
final class Requests {
  /** What an origin may send behind a lock that has not been granted, and so an agent must park. */
  static final int DEFERRED_BYTES = 8 << 10;

  /** In a reply: the lock that preceded the request had to queue. */
  static final int CONTENDED = 1;

  /** In a reply: an earlier put or accumulate, at {@code extra}, was outside attached memory. */
  static final int EARLIER_REFUSED = 2;

  /** In a reply: this access was, so no data comes. */
  static final int REFUSED = 4;

  private static final Op[] OPS = Op.values();
  private static final Element[] ELEMENTS = Element.values();

  private Requests() {}

  @SuppressWarnings("EnumOrdinal") // All ranks of a job run the same version.
  static int detail(Op op, Element element) {
    return op.ordinal() << Byte.SIZE | element.ordinal();
  }

  static Op op(Frame frame) {
    int code = frame.detail() >>> Byte.SIZE;
    frame.require(code < OPS.length && element(frame).supports(OPS[code]), "no such operation");
    return OPS[code];
  }

  static Element element(Frame frame) {
    int code = frame.detail() & 0xff;
    frame.require(code < ELEMENTS.length, "no such element");
    return ELEMENTS[code];
  }
}

package io.oriel.engine.rma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Reductions;
import io.oriel.engine.memory.Scalars;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.rma.ExposedMemory.Extent;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.MalformedFrameException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of {@link MessageComponent}. It runs inside polls, so its accumulates are
 * atomic against each other. Its lock is first come, first served; the frames that follow a waiting
 * LOCK are parked, and the connection keeps flowing.
 */
public final class Agent {
  private static final int MAX_PARKED_BYTES = 2 * Requests.DEFERRED_BYTES;

  private enum Claim {
    NONE,
    WAITING,
    HELD
  }

  private final class Origin {
    final Channel channel;
    final int id;
    Claim claim = Claim.NONE;
    boolean exclusive;
    int replyFlags;
    long refusedOffset;
    MemorySegment parked = Segments.EMPTY;
    Frame parkedFrame = new Frame(parked);
    int parkedBytes;

    Origin(int rank) {
      channel = peers.channel(rank);
      id = peers.id(rank);
    }
  }

  private final Peers peers;
  private final ExposedMemory exposed;
  private final @Nullable Origin[] origins;
  private final ArrayDeque<Origin> waiting = new ArrayDeque<>(2);

  private final Runnable release = this::release;

  private int holders;
  private boolean heldExclusively;
  private boolean granting;

  public Agent(Peers peers, ExposedMemory exposed) {
    this.peers = peers;
    this.exposed = exposed;
    this.origins = new Origin[peers.size()];
  }

  void handle(int sender, Frame frame) {
    Origin origin = origins[sender];
    if (origin == null) {
      origin = new Origin(sender);
      origins[sender] = origin;
    }
    if (origin.claim == Claim.WAITING) {
      park(origin, frame);
    } else {
      perform(origin, frame);
    }
  }

  private void perform(Origin origin, Frame frame) {
    switch (frame.type()) {
      case PUT -> put(origin, frame);
      case PUT_STRIDED -> putStrided(frame);
      case GET -> get(origin, frame);
      case ACCUMULATE -> applyPieces(origin, frame, Requests.op(frame), Requests.element(frame));
      case GET_ACCUMULATE -> getAccumulate(origin, frame);
      case COMPARE_AND_SWAP -> compareAndSwap(origin, frame);
      case CHECK -> {
        if (locateForReply(origin, frame, frame.extra()) != null) {
          reply(origin, Segments.EMPTY, 0, 0, null);
        }
      }
      case FLUSH -> reply(origin, Segments.EMPTY, 0, 0, null);
      case LOCK -> enqueue(origin, frame);
      case UNLOCK -> {
        frame.require(origin.claim == Claim.HELD, "the lock is not held");
        origin.claim = Claim.NONE;
        // Earlier gets read their data when it is sent, so the lock outlasts their replies.
        reply(origin, Segments.EMPTY, 0, 0, release);
      }
      default -> frame.require(false, "not a request");
    }
  }

  private void put(Origin origin, Frame frame) {
    if (frame.extra() != 0) {
      applyPieces(origin, frame, Op.REPLACE, Element.BYTE);
      return;
    }
    Extent extent = locate(origin, frame.offset(), frame.length());
    if (extent != null) {
      frame.deliver(extent.memory, frame.offset() - extent.base, extent.beginTransfer());
    }
  }

  private void applyPieces(Origin origin, Frame frame, Op op, Element element) {
    long piece = frame.extra() == 0 ? frame.length() : frame.extra();
    frame.require(
        piece > 0 && piece <= frame.length() && (piece & (element.bytes() - 1)) == 0, "ragged");
    frame.require(
        piece == frame.length() || (frame.length() + Long.BYTES) % (piece + Long.BYTES) == 0,
        "ragged");
    MemorySegment payload = frame.payload();
    long end = frame.payloadOffset() + frame.length();
    long offset = frame.offset();
    for (long from = frame.payloadOffset(); ; from += piece + Long.BYTES) {
      Extent extent = locate(origin, offset, piece);
      if (extent != null) {
        Reductions.apply(op, element, extent.memory, offset - extent.base, payload, from, piece);
      }
      if (from + piece == end) {
        return;
      }
      offset = payload.get(JAVA_LONG_UNALIGNED, from + piece);
    }
  }

  private void putStrided(Frame frame) {
    int length = frame.detail();
    frame.require(length > 0 && frame.length() > 0 && frame.length() % length == 0, "ragged");
    int pieces = frame.length() / length;
    long stride = frame.extra();
    frame.require(pieces == 1 || (stride >> 47) == (stride >> 63), "stride out of range");
    long reach = (pieces - 1) * stride;
    Extent extent = exposed.find(frame.offset() + Math.min(0, reach), Math.abs(reach) + length);
    if (extent == null) {
      throw new MalformedFrameException("PUT_STRIDED outside the window");
    }
    long from = frame.payloadOffset();
    long to = frame.offset() - extent.base;
    Packing.copyStrided(frame.payload(), from, length, extent.memory, to, stride, length, pieces);
  }

  private void get(Origin origin, Frame frame) {
    Extent extent = locateForReply(origin, frame, frame.extra());
    if (extent != null) {
      long at = frame.offset() - extent.base;
      reply(origin, extent.memory, at, frame.extra(), extent.beginTransfer());
    }
  }

  private void getAccumulate(Origin origin, Frame frame) {
    long bytes = frame.extra();
    frame.require(bytes <= Frame.MAX_WHOLE_BYTES, "too long");
    Extent extent = locateForReply(origin, frame, bytes);
    if (extent != null) {
      replyWithSnapshot(origin, extent.memory, frame.offset() - extent.base, bytes);
      combine(extent, frame, bytes);
    }
  }

  private void compareAndSwap(Origin origin, Frame frame) {
    Element element = Requests.element(frame);
    frame.require(frame.length() == 2 * Long.BYTES && Scalars.holds(element), "wrong operands");
    Extent extent = locateForReply(origin, frame, element.bytes());
    if (extent != null) {
      long at = frame.offset() - extent.base;
      long expected = frame.payload().get(JAVA_LONG_UNALIGNED, frame.payloadOffset());
      long next = frame.payload().get(JAVA_LONG_UNALIGNED, frame.payloadOffset() + Long.BYTES);
      replyWithSnapshot(origin, extent.memory, at, element.bytes());
      Scalars.compareAndSwap(element, extent.memory, at, expected, next);
    }
  }

  private static void combine(Extent extent, Frame frame, long bytes) {
    Op op = Requests.op(frame);
    Element element = Requests.element(frame);
    frame.require((bytes & (element.bytes() - 1)) == 0, "ragged");
    frame.require(op == Op.NO_OP || bytes == frame.length(), "wrong operands");
    long at = frame.offset() - extent.base;
    Reductions.apply(op, element, extent.memory, at, frame.payload(), frame.payloadOffset(), bytes);
  }

  private @Nullable Extent locate(Origin origin, long offset, long bytes) {
    Extent extent = find(offset, bytes);
    if (extent == null) {
      origin.replyFlags |= Requests.EARLIER_REFUSED;
      origin.refusedOffset = offset;
    }
    return extent;
  }

  private @Nullable Extent locateForReply(Origin origin, Frame frame, long bytes) {
    Extent extent = find(frame.offset(), bytes);
    if (extent == null) {
      origin.replyFlags |= Requests.REFUSED;
      reply(origin, Segments.EMPTY, 0, 0, null);
    }
    return extent;
  }

  /** Only a dynamic window can miss: origins check the others' bounds. */
  private @Nullable Extent find(long offset, long bytes) {
    Extent extent = exposed.find(offset, bytes);
    if (extent != null && !extent.memory.scope().isAlive()) {
      throw new OrielException(
          ErrorClass.BUFFER,
          "it closed the arena under %s, which must stay open until free or detach returns"
              .formatted(peers.subject()));
    }
    return extent;
  }

  /** The reply leaves only after this poll's handlers, so after the update that follows it. */
  private void replyWithSnapshot(Origin origin, MemorySegment memory, long offset, long bytes) {
    if (origin.channel.postsAtOnce(bytes)) {
      reply(origin, memory, offset, bytes, null);
    } else {
      origin.channel.holdSnapshot((int) bytes);
      byte[] copy = memory.asSlice(offset, bytes).toArray(JAVA_BYTE);
      reply(
          origin,
          MemorySegment.ofArray(copy),
          0,
          bytes,
          () -> origin.channel.holdSnapshot(-copy.length));
    }
  }

  private void reply(
      Origin origin, MemorySegment data, long offset, long bytes, @Nullable Runnable whenSent) {
    origin.channel.checkReplyCredit();
    int kind = FrameType.REPLY.with(origin.replyFlags);
    origin.replyFlags = 0;
    origin.channel.post(
        kind, origin.id, peers.rank(), 0, origin.refusedOffset, data, offset, bytes, whenSent);
  }

  private void enqueue(Origin origin, Frame frame) {
    frame.require(origin.claim == Claim.NONE, "the lock is held already");
    origin.exclusive = frame.detail() != 0;
    if (waiting.isEmpty() && admits(origin)) {
      grant(origin);
    } else {
      origin.claim = Claim.WAITING;
      origin.replyFlags |= Requests.CONTENDED;
      waiting.add(origin);
    }
  }

  private boolean admits(Origin origin) {
    return holders == 0 || !(heldExclusively || origin.exclusive);
  }

  private void grant(Origin origin) {
    holders++;
    heldExclusively = origin.exclusive;
    origin.claim = Claim.HELD;
  }

  /** A parked UNLOCK comes back here, so the flag turns that recursion into the loop. */
  private void release() {
    holders--;
    if (granting) {
      return;
    }
    granting = true;
    while (!waiting.isEmpty() && admits(waiting.element())) {
      Origin next = waiting.remove();
      grant(next);
      replay(next);
    }
    granting = false;
  }

  private static void park(Origin origin, Frame frame) {
    int end = origin.parkedBytes + Frame.HEADER_BYTES + frame.length();
    frame.require(end <= MAX_PARKED_BYTES && frame.type() != FrameType.LOCK, "cannot be parked");
    if (end > origin.parked.byteSize()) {
      origin.parked = Arena.ofAuto().allocate(2L * end).copyFrom(origin.parked);
      origin.parkedFrame = new Frame(origin.parked);
    }
    frame.copyTo(origin.parked, origin.parkedBytes);
    origin.parkedBytes = end;
  }

  private void replay(Origin origin) {
    Frame frame = origin.parkedFrame;
    for (int at = 0; at < origin.parkedBytes; at += Frame.HEADER_BYTES + frame.length()) {
      frame.read(at, origin.parkedBytes);
      perform(origin, frame);
    }
    origin.parkedBytes = 0;
  }
}

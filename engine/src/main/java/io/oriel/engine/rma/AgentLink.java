package io.oriel.engine.rma;

import static io.oriel.engine.wire.Channel.ANSWER_COST;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.oriel.LockMode;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.MalformedFrameException;
import io.oriel.engine.wire.Wait;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * An origin's traffic with one target's agent. The agent acts and answers in order, so any answer
 * shows that everything sent before its request has taken effect.
 */
final class AgentLink {

  private static final int SHORT_BYTES = 256;

  private static final class Awaited {
    MemorySegment result = Segments.EMPTY;
    long offset;
    long bytes;
    int cost;
    long targetOffset;
    @Nullable Refusal refusal;
  }

  final Channel channel;

  /** Of the accesses that have none of their own. */
  final Refusal refusal = new Refusal();

  private final Peers peers;
  private final int target;
  private final int id;
  private final LockOrder lockOrder;
  private final ArrayDeque<Awaited> awaited = new ArrayDeque<>(2);
  private final ArrayDeque<Awaited> spare = new ArrayDeque<>(2);
  private final Runnable answer = this::answered;

  private long asked;
  private long answered;

  /** Whether something has been sent that no request for an answer has followed. */
  private boolean unconfirmed;

  private boolean ungranted;
  private long neededSince;
  private int deferredBytes;
  private boolean acquiring;

  // The frame that write last began. It can take a listed piece of openPiece bytes, unless that is
  // 0,
  // or bytes that start at openEnd, unless that is -1.
  private long openStamp = -1;
  private int openKind;
  private int openBytes;
  private int openPiece;
  private long openEnd;

  AgentLink(Peers peers, int target, LockOrder lockOrder) {
    this.peers = peers;
    this.target = target;
    this.channel = peers.channel(target);
    this.id = peers.id(target);
    this.lockOrder = lockOrder;
  }

  /** Waits until a frame may follow. Then build its payload, and {@link #tell} or {@link #ask}. */
  void reserve(int payloadBytes, int cost) {
    if (ungranted) {
      deferredBytes += Frame.HEADER_BYTES + payloadBytes + cost;
      if (deferredBytes > Requests.DEFERRED_BYTES) {
        awaitGrant();
      }
    }
    channel.reserve(payloadBytes, cost);
  }

  void tell(int kind, int payloadBytes, long offset, long extra) {
    channel.append(kind, payloadBytes, id, peers.rank(), offset, extra);
    unconfirmed = true;
  }

  /**
   * Sends a PUT or ACCUMULATE. A short one joins the last frame if that is of the same kind and has
   * not left: a put that adjoins it lengthens it, and others of its length are listed after it.
   */
  void write(int kind, long offset, MemorySegment source, long from, int bytes, boolean mayAdjoin) {
    reserve(bytes, 0);
    if (bytes <= SHORT_BYTES
        && kind == openKind
        && channel.stamp() == openStamp
        && openBytes + Long.BYTES + bytes <= Frame.MAX_WHOLE_BYTES) {
      long at = channel.extensionOffset();
      if (mayAdjoin && offset == openEnd) {
        Packing.copy(source, from, channel.payload(), at, bytes);
        extend(bytes, 0);
        openEnd += bytes;
        openPiece = 0;
        return;
      }
      if (bytes == openPiece) {
        channel.payload().set(JAVA_LONG_UNALIGNED, at, offset);
        Packing.copy(source, from, channel.payload(), at + Long.BYTES, bytes);
        extend(Long.BYTES + bytes, bytes);
        openEnd = -1;
        return;
      }
    }
    channel.copyPayload(source, from, bytes);
    tell(kind, bytes, offset, 0);
    openStamp = channel.stamp();
    openKind = kind;
    openBytes = bytes;
    openPiece = bytes;
    openEnd = offset + bytes;
  }

  /** Returns the mark at which the answer is in the result. */
  long ask(
      int kind,
      int payloadBytes,
      long offset,
      MemorySegment result,
      long resultOffset,
      long bytes,
      int cost,
      Refusal ifRefused) {
    Awaited next = spare.isEmpty() ? new Awaited() : spare.pop();
    next.result = result;
    next.offset = resultOffset;
    next.bytes = bytes;
    next.cost = cost;
    next.targetOffset = offset;
    next.refusal = ifRefused;
    if (ungranted && asked == answered) {
      neededSince = System.nanoTime();
    }
    awaited.add(next);
    channel.append(kind, payloadBytes, id, peers.rank(), offset, bytes);
    unconfirmed = false;
    return ++asked;
  }

  void stream(long offset, MemorySegment source, long sourceOffset, long bytes) {
    awaitGrant();
    channel.stream(FrameType.PUT.plain(), id, peers.rank(), offset, source, sourceOffset, bytes);
    unconfirmed = true;
  }

  /** Throws unless the target has all these bytes attached. */
  void checkAttached(long offset, long bytes) {
    Refusal own = Refusal.ofThread();
    reserve(0, ANSWER_COST);
    await(ask(FrameType.CHECK.plain(), 0, offset, Segments.EMPTY, 0, bytes, ANSWER_COST, own));
    own.checkOnce();
  }

  void lock(LockMode mode, boolean mayDefer) {
    channel.reserve(0, 0);
    tell(FrameType.LOCK.with(mode == LockMode.EXCLUSIVE ? 1 : 0), 0, 0, 0);
    ungranted = true;
    deferredBytes = 0;
    if (mayDefer) {
      lockOrder.defer(this);
    } else {
      acquiring = true;
      awaitGrant();
      acquiring = false;
    }
  }

  void unlock() {
    await(askForNothing(FrameType.UNLOCK));
  }

  void awaitGrant() {
    if (ungranted) {
      if (asked == answered) {
        askForNothing(FrameType.FLUSH);
      }
      if (ungranted) {
        Wait wait = peers.waitFor("the lock", target);
        do {
          wait.step();
        } while (ungranted);
      }
    }
  }

  /** The mark at which all results so far are here. */
  long localMark() {
    return asked;
  }

  /** The mark at which everything so far has taken effect. It may send a request. */
  long remoteMark() {
    return unconfirmed ? askForNothing(FrameType.FLUSH) : asked;
  }

  boolean hasReached(long mark) {
    return answered >= mark;
  }

  /** Whether a thread is still in {@link #lock}, so that there is nothing to flush yet. */
  boolean isAcquiring() {
    return acquiring;
  }

  boolean isDeferred() {
    return ungranted && !acquiring;
  }

  /** Since the first request for an answer behind the lock. */
  long nanosUngranted() {
    return System.nanoTime() - neededSince;
  }

  boolean isQuiet() {
    return !unconfirmed && answered == asked;
  }

  void await(long mark) {
    if (answered < mark) {
      Wait wait = peers.waitFor(ungranted ? "the lock" : "an answer", target);
      do {
        wait.step();
      } while (answered < mark);
    }
  }

  void onReply(Frame frame) {
    Awaited oldest = awaited.peek();
    long offset = frame.offset();
    if (oldest == null || offset < 0 || frame.length() > oldest.bytes - offset) {
      throw new MalformedFrameException("REPLY at " + offset + " matches no request");
    }
    if (ungranted) {
      ungranted = false;
      lockOrder.granted(this);
    }
    if ((frame.detail() & Requests.EARLIER_REFUSED) != 0) {
      refusal.record(target, frame.extra());
    }
    if ((frame.detail() & Requests.REFUSED) != 0) {
      requireNonNull(oldest.refusal).record(target, oldest.targetOffset);
      answered();
    } else if (oldest.result.byteSize() == 0) {
      answered();
    } else {
      boolean last = offset + frame.length() == oldest.bytes;
      frame.deliver(oldest.result, oldest.offset + offset, last ? answer : null);
    }
  }

  private void extend(int bytes, long extra) {
    channel.extend(bytes, extra);
    openBytes += bytes;
  }

  private long askForNothing(FrameType type) {
    channel.reserve(0, ANSWER_COST);
    return ask(type.plain(), 0, 0, Segments.EMPTY, 0, 0, ANSWER_COST, refusal);
  }

  private void answered() {
    Awaited oldest = awaited.remove();
    channel.replyArrived(oldest.cost);
    oldest.result = Segments.EMPTY;
    spare.push(oldest);
    answered++;
  }
}

package io.oriel.engine.wire;

import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Segments;
import io.oriel.spi.Link;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Frames to and from one peer on one lane. Callers <em>append</em> frames, waiting for room first.
 * Handlers, which cannot wait, <em>post</em> them. Each kind keeps its own order, and a posted
 * frame follows all that were appended before it. Frames leave at the next poll.
 */
public final class Channel {
  /** What a peer may have to hold in answers to this rank's requests. */
  private static final int REPLY_CREDIT = 256 << 10;

  /** The credit for an answer that the target may have to queue, apart from any copied data. */
  public static final int ANSWER_COST = 64;

  private final Lane lane;
  private final int peer;
  private final Outbox outbox;
  private final Inbox inbox;

  private boolean listed;
  private int replyCredit = REPLY_CREDIT;
  private int snapshotBytes;

  Channel(Lane lane, int peer, Link link, FrameHandler handler) {
    this.lane = lane;
    this.peer = peer;
    this.outbox = new Outbox(link);
    this.inbox = new Inbox(link, this, handler);
  }

  public Lane lane() {
    return lane;
  }

  /** As a rank of the whole job. */
  public int peer() {
    return peer;
  }

  public boolean isToSelf() {
    return peer == lane.rank();
  }

  /** Waits until a frame can be appended, and takes credit for its reply, if it has one. */
  public void reserve(int payloadBytes, int replyCost) {
    if (!outbox.hasRoom(payloadBytes) || replyCredit < replyCost) {
      stall(payloadBytes, replyCost);
    }
    replyCredit -= replyCost;
  }

  public void replyArrived(int replyCost) {
    replyCredit += replyCost;
  }

  /** At the target, before each answer: a peer that ignores its credit must not fill the memory. */
  public void checkReplyCredit() {
    if (outbox.queuedReplies() >= REPLY_CREDIT / ANSWER_COST || snapshotBytes > REPLY_CREDIT) {
      throw new MalformedFrameException("a request for which the sender had no credit");
    }
  }

  /** Counts data that was copied for a queued answer, or with a negative number, has been sent. */
  public void holdSnapshot(int bytes) {
    snapshotBytes += bytes;
  }

  /** Where to build the payload of the next appended frame, from {@link #payloadOffset}. */
  public MemorySegment payload() {
    return outbox.buffer();
  }

  public long payloadOffset() {
    return outbox.payloadOffset();
  }

  public void copyPayload(MemorySegment source, long offset, int bytes) {
    Packing.copy(source, offset, outbox.buffer(), outbox.payloadOffset(), bytes);
  }

  /** Follows {@link #reserve} and the building of the payload, in the same hold of the lock. */
  public void append(int kind, int payloadBytes, int id, int token, long offset, long extra) {
    outbox.commit(kind, payloadBytes, id, token, offset, extra);
    list();
  }

  /** As {@link #append} and then {@link #push}. */
  public void send(int kind, int payloadBytes, int id, int token, long offset, long extra) {
    outbox.commit(kind, payloadBytes, id, token, offset, extra);
    push();
    if (!outbox.isEmpty()) {
      list();
    }
  }

  /** Stays the same for as long as the frame appended last can be extended. */
  public long stamp() {
    return outbox.stamp();
  }

  /** Where more of that frame's payload goes, after {@link #reserve}. */
  public long extensionOffset() {
    return outbox.endOffset();
  }

  /** Adds what was built there to the frame, and replaces its {@code extra}. */
  public void extend(int bytes, long extra) {
    outbox.extendLast(bytes, extra);
  }

  public void post(int kind, int id, int token, long offset) {
    post(kind, id, token, offset, 0, Segments.EMPTY, 0, 0, null);
  }

  /**
   * Sends any number of bytes, as one or more frames whose {@code offset} advances with them. The
   * source is read now or later, by any thread; then the action runs.
   */
  public void post(
      int kind,
      int id,
      int token,
      long offset,
      long extra,
      MemorySegment source,
      long sourceOffset,
      long bytes,
      @Nullable Runnable whenSent) {
    if (outbox.canAppendInOrder(bytes)) {
      if (bytes > 0) {
        copyPayload(source, sourceOffset, (int) bytes);
      }
      append(kind, (int) bytes, id, token, offset, extra);
      if (whenSent != null) {
        whenSent.run();
      }
    } else {
      outbox.enqueue(kind, id, token, offset, extra, source, sourceOffset, bytes, whenSent);
      list();
    }
  }

  /** Whether {@link #post} would read this many bytes at once. */
  public boolean postsAtOnce(long bytes) {
    return outbox.canAppendInOrder(bytes);
  }

  /** Posts, and waits until the source has been read. */
  public void stream(
      int kind, int id, int token, long offset, MemorySegment source, long from, long bytes) {
    MemorySegment lent = Segments.lend(source);
    long lentFrom = Segments.lentOffset(source) + from;
    long ticket = outbox.enqueue(kind, id, token, offset, 0, lent, lentFrom, bytes, null);
    list();
    Wait wait = waitForRoom();
    while (!outbox.hasSent(ticket)) {
      wait.step();
    }
  }

  /** Sends now what would otherwise wait for the next poll. Not for handlers. */
  public void push() {
    try {
      if (outbox.send()) {
        lane.progress().changed();
      }
    } catch (RuntimeException e) {
      lane.fail(e);
      lane.progress().job().checkRunning();
    }
    lane.touch();
  }

  boolean receive() {
    return inbox.receive();
  }

  /** The lane has taken this channel off its list. */
  boolean sendListed() {
    boolean moved = outbox.send();
    listed = false;
    if (!outbox.isEmpty()) {
      list();
    }
    return moved;
  }

  private void list() {
    if (!listed) {
      listed = true;
      lane.hasUnsent(this);
    }
  }

  private Wait waitForRoom() {
    return lane.progress().waitFor(lane.alone(), "room to send", "", peer);
  }

  private void stall(int payloadBytes, int replyCost) {
    Wait wait = waitForRoom();
    boolean counted = false;
    while (!outbox.hasRoom(payloadBytes) || replyCredit < replyCost) {
      wait.step();
      if (wait.isIdle() && !counted) {
        counted = true;
        lane.stalled();
      }
    }
  }
}

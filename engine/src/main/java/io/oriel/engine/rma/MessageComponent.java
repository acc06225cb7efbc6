package io.oriel.engine.rma;

import static io.oriel.engine.wire.Channel.ANSWER_COST;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.Element;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Scalars;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One-sided access by frames to the target's {@link Agent}. */
public final class MessageComponent implements Component {
  /** Strided pieces up to this size share frames. */
  private static final int PACKED_PIECE_BYTES = 1 << 10;

  private final Peers peers;
  private final LockOrder lockOrder;
  private final Scratch scratch;
  private final boolean dynamic;
  private final @Nullable AgentLink[] links;
  private final RankSet used;

  private boolean contended;
  private long deferredWait = -1;

  public MessageComponent(Peers peers, LockOrder lockOrder, Scratch scratch, boolean dynamic) {
    this.peers = peers;
    this.lockOrder = lockOrder;
    this.scratch = scratch;
    this.dynamic = dynamic;
    this.links = new AgentLink[peers.size()];
    this.used = new RankSet(peers.size());
  }

  @Override
  public void put(int target, long offset, MemorySegment source, long sourceOffset, long bytes) {
    AgentLink link = link(target);
    if (bytes > Frame.MAX_WHOLE_BYTES) {
      checkWhole(link, offset, bytes);
      link.stream(offset, source, sourceOffset, bytes);
    } else {
      // In a dynamic window, one of two adjoining puts may be refused.
      link.write(FrameType.PUT.plain(), offset, source, sourceOffset, (int) bytes, !dynamic);
    }
    used.add(target);
  }

  @Override
  public void putStrided(
      int target,
      long offset,
      long stride,
      MemorySegment source,
      long sourceOffset,
      long sourceStride,
      long length,
      long pieces) {
    if (length > PACKED_PIECE_BYTES || dynamic) {
      Component.super.putStrided(
          target, offset, stride, source, sourceOffset, sourceStride, length, pieces);
      return;
    }
    AgentLink link = link(target);
    Channel channel = link.channel;
    for (long done = 0; done < pieces; ) {
      long count = Math.min(pieces - done, Frame.MAX_WHOLE_BYTES / length);
      int bytes = (int) (count * length);
      link.reserve(bytes, 0);
      long from = sourceOffset + done * sourceStride;
      long to = channel.payloadOffset();
      Packing.copyStrided(source, from, sourceStride, channel.payload(), to, length, length, count);
      link.tell(FrameType.PUT_STRIDED.with((int) length), bytes, offset + done * stride, stride);
      done += count;
    }
    used.add(target);
  }

  @Override
  public void get(int target, long offset, MemorySegment result, long resultOffset, long bytes) {
    AgentLink link = link(target);
    link.reserve(0, ANSWER_COST);
    link.ask(
        FrameType.GET.plain(), 0, offset, result, resultOffset, bytes, ANSWER_COST, refusal(link));
    used.add(target);
  }

  @Override
  public void accumulate(
      int target,
      long offset,
      Op op,
      Element element,
      MemorySegment source,
      long sourceOffset,
      @Nullable MemorySegment result,
      long resultOffset,
      long bytes) {
    AgentLink link = link(target);
    int detail = Requests.detail(op, element);
    checkWhole(link, offset, bytes);
    for (long done = 0; done < bytes; done += Frame.MAX_WHOLE_BYTES) {
      int length = (int) Math.min(bytes - done, Frame.MAX_WHOLE_BYTES);
      if (result == null) {
        link.write(
            FrameType.ACCUMULATE.with(detail),
            offset + done,
            source,
            sourceOffset + done,
            length,
            false);
        continue;
      }
      int payload = op == Op.NO_OP ? 0 : length;
      int cost = ANSWER_COST + length;
      link.reserve(payload, cost);
      if (payload > 0) {
        link.channel.copyPayload(source, sourceOffset + done, payload);
      }
      int kind = FrameType.GET_ACCUMULATE.with(detail);
      link.ask(
          kind, payload, offset + done, result, resultOffset + done, length, cost, refusal(link));
    }
    used.add(target);
  }

  @Override
  public long fetchAndOp(int target, long offset, Op op, Element element, long operand) {
    AgentLink link = link(target);
    int payload = op == Op.NO_OP ? 0 : element.bytes();
    link.reserve(element.bytes(), ANSWER_COST);
    Scalars.store(element, link.channel.payload(), link.channel.payloadOffset(), operand);
    int kind = FrameType.GET_ACCUMULATE.with(Requests.detail(op, element));
    return fetch(link, kind, payload, offset, element);
  }

  @Override
  public long compareAndSwap(
      int target, long offset, Element element, long expected, long replacement) {
    AgentLink link = link(target);
    link.reserve(2 * Long.BYTES, ANSWER_COST);
    long at = link.channel.payloadOffset();
    link.channel.payload().set(JAVA_LONG_UNALIGNED, at, expected);
    link.channel.payload().set(JAVA_LONG_UNALIGNED, at + Long.BYTES, replacement);
    int kind = FrameType.COMPARE_AND_SWAP.with(Requests.detail(Op.REPLACE, element));
    return fetch(link, kind, 2 * Long.BYTES, offset, element);
  }

  @Override
  public void flush(int target) {
    AgentLink link = links[target];
    if (link != null && !link.isAcquiring()) {
      link.await(link.remoteMark());
    }
  }

  @Override
  public void flushAll() {
    // Asking all targets first lets their round trips overlap.
    for (int i = 0; i < used.size(); i++) {
      link(used.get(i)).remoteMark();
    }
    // Another thread's flushAll may clear the set meanwhile, but only if every link is quiet.
    for (int i = 0; i < used.size(); i++) {
      flush(used.get(i));
    }
    for (int i = 0; i < used.size(); i++) {
      if (!link(used.get(i)).isQuiet()) {
        return;
      }
    }
    used.clear();
  }

  @Override
  public void flushLocal(int target) {
    AgentLink link = links[target];
    if (link != null && !link.isAcquiring()) {
      link.await(link.localMark());
    }
  }

  @Override
  public void flushLocalAll() {
    for (int i = 0; i < used.size(); i++) {
      flushLocal(used.get(i));
    }
  }

  @Override
  public Operation track(int target) {
    AgentLink link = links[target];
    if (link == null) {
      return Operation.DONE;
    }
    long mark = link.localMark();
    link.channel.push();
    return () -> link.hasReached(mark);
  }

  @Override
  public void lock(int target, LockMode mode, boolean mayDefer) {
    link(target).lock(mode, mayDefer);
    used.add(target);
  }

  @Override
  public void unlock(int target, LockMode mode) {
    link(target).unlock();
  }

  @Override
  public boolean takeContended() {
    boolean was = contended;
    contended = false;
    return was;
  }

  @Override
  public boolean isDeferred(int target) {
    AgentLink link = links[target];
    return link != null && link.isDeferred();
  }

  @Override
  public long takeDeferredWait() {
    long nanos = deferredWait;
    deferredWait = -1;
    return nanos;
  }

  /** A dynamic window's refusals come back only in answers. */
  @Override
  public void flushBeforeSignals() {
    if (dynamic) {
      flushAll();
    } else {
      flushLocalAll();
      flush(peers.rank());
    }
  }

  @Override
  public void checkRefused(int target) {
    AgentLink link = dynamic ? links[target] : null;
    if (link != null) {
      link.refusal.checkOnce();
    }
  }

  @Override
  public void checkRefused() {
    for (int target = 0; dynamic && target < links.length; target++) {
      checkRefused(target);
    }
  }

  void onReply(int target, Frame frame) {
    boolean queued = (frame.detail() & Requests.CONTENDED) != 0;
    contended |= queued;
    if (isDeferred(target)) {
      deferredWait = queued ? link(target).nanosUngranted() : 0;
    }
    link(target).onReply(frame);
  }

  /** An access of several frames must not be applied in part, so it is checked beforehand. */
  private void checkWhole(AgentLink link, long offset, long bytes) {
    if (dynamic && bytes > Frame.MAX_WHOLE_BYTES) {
      link.checkAttached(offset, bytes);
    }
  }

  private Refusal refusal(AgentLink link) {
    return dynamic ? Refusal.claimedOr(link.refusal) : link.refusal;
  }

  private long fetch(AgentLink link, int kind, int payload, long offset, Element element) {
    MemorySegment old = scratch.take();
    Refusal own = dynamic ? Refusal.ofThread() : link.refusal;
    link.await(link.ask(kind, payload, offset, old, 0, element.bytes(), ANSWER_COST, own));
    long bits = Scalars.load(element, old, 0);
    scratch.give(old);
    own.checkOnce();
    return bits;
  }

  private AgentLink link(int target) {
    AgentLink link = links[target];
    if (link == null) {
      link = new AgentLink(peers, target, lockOrder);
      links[target] = link;
    }
    return link;
  }
}

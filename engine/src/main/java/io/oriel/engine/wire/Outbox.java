package io.oriel.engine.wire;

import io.oriel.engine.memory.Segments;
import io.oriel.spi.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Packs frames for one link. Appended frames are copied in at once. Posted ones wait in a queue, in
 * order, and are cut into frames as room appears; the protocols' credits bound that queue.
 */
final class Outbox {
  /** Posted bytes fill only this much, so that a long transfer leaves room for other threads. */
  private static final int POSTED_LIMIT = (64 << 10) + Frame.HEADER_BYTES;

  private static final int CAPACITY = POSTED_LIMIT + Frame.HEADER_BYTES + Frame.MAX_WHOLE_BYTES;

  /** Beyond this size, permanent memory goes to the link without a copy. */
  private static final int COPY_LIMIT = Frame.MAX_WHOLE_BYTES;

  private static final class Posted {
    int kind;
    int id;
    int token;
    long offset;
    long extra;
    MemorySegment source = Segments.EMPTY;
    long sourceOffset;
    long remaining;
    @Nullable Runnable whenSent;
  }

  private final MemorySegment buffer = Arena.ofAuto().allocate(CAPACITY, 64);
  private final ArrayDeque<Posted> queue = new ArrayDeque<>();
  private final ArrayDeque<Posted> spare = new ArrayDeque<>();
  private final Link link;

  private int start;
  private int end;
  private long posted;
  private long finished;
  private int queuedReplies;

  /** Changes whenever a frame is added or bytes leave, so an old value means "no longer last". */
  private long stamp;

  private int lastFrameAt;

  /** Uncopied bytes of the queue's head, which belong in the stream at {@code bodyAt}. */
  private int bodyLength;

  private int bodyAt;

  Outbox(Link link) {
    this.link = link;
  }

  boolean isEmpty() {
    return start == end && queue.isEmpty();
  }

  boolean hasRoom(int payloadBytes) {
    return end + Frame.HEADER_BYTES + payloadBytes <= CAPACITY;
  }

  /** Whether a frame appended now would follow everything posted. */
  boolean canAppendInOrder(long payloadBytes) {
    return queue.isEmpty() && payloadBytes <= COPY_LIMIT && hasRoom((int) payloadBytes);
  }

  MemorySegment buffer() {
    return buffer;
  }

  /** Where the next frame's payload goes. It counts only once {@link #commit} has run. */
  long payloadOffset() {
    return end + (long) Frame.HEADER_BYTES;
  }

  void commit(int kind, int length, int id, int token, long offset, long extra) {
    Frame.writeHeader(buffer, end, kind, length, id, token, offset, extra);
    lastFrameAt = end;
    end += Frame.HEADER_BYTES + length;
    stamp++;
  }

  int queuedReplies() {
    return queuedReplies;
  }

  long stamp() {
    return stamp;
  }

  long endOffset() {
    return end;
  }

  void extendLast(int bytes, long extra) {
    end += bytes;
    Frame.rewriteHeader(buffer, lastFrameAt, end - lastFrameAt - Frame.HEADER_BYTES, extra);
  }

  /** Returns a ticket for {@link #hasSent}. */
  long enqueue(
      int kind,
      int id,
      int token,
      long offset,
      long extra,
      MemorySegment source,
      long sourceOffset,
      long bytes,
      @Nullable Runnable whenSent) {
    Posted item = spare.isEmpty() ? new Posted() : spare.pop();
    item.kind = kind;
    item.id = id;
    item.token = token;
    item.offset = offset;
    item.extra = extra;
    item.source = source;
    item.sourceOffset = sourceOffset;
    item.remaining = bytes;
    item.whenSent = whenSent;
    queue.add(item);
    queuedReplies += FrameType.of(kind) == FrameType.REPLY ? 1 : 0;
    return ++posted;
  }

  /** Whether the posted item's source has been read. */
  boolean hasSent(long ticket) {
    return finished >= ticket;
  }

  /** Offers the link what is ready, once. Returns whether anything moved. */
  boolean send() {
    stamp++;
    boolean staged = !queue.isEmpty() && stage();
    if (bodyLength > 0) {
      return sendWithBody() || staged;
    }
    int taken = start == end ? 0 : link.write(buffer, start, end - start, buffer, 0, 0);
    consume(taken);
    return taken > 0 || staged;
  }

  private boolean sendWithBody() {
    Posted item = queue.element();
    int head = bodyAt - start;
    int taken = link.write(buffer, start, head, item.source, item.sourceOffset, bodyLength);
    int ofBody = Math.max(0, taken - head);
    bodyLength -= ofBody;
    consume(taken - ofBody);
    if (ofBody > 0) {
      advance(item, ofBody);
    }
    return taken > 0;
  }

  private void consume(int count) {
    start += count;
    if (start == end) {
      start = 0;
      end = 0;
      bodyAt = 0;
    }
  }

  private boolean stage() {
    boolean staged = false;
    while (bodyLength == 0 && !queue.isEmpty()) {
      Posted item = queue.element();
      int room = POSTED_LIMIT - end - Frame.HEADER_BYTES;
      if (room >= 0 && item.remaining > COPY_LIMIT && Segments.isPermanent(item.source)) {
        bodyLength = (int) Math.min(item.remaining, Frame.MAX_PAYLOAD_BYTES);
        Frame.writeHeader(
            buffer, end, item.kind, bodyLength, item.id, item.token, item.offset, item.extra);
        end += Frame.HEADER_BYTES;
        bodyAt = end;
      } else if (room >= Math.min(item.remaining, COPY_LIMIT)) {
        int length = (int) Math.min(item.remaining, room);
        MemorySegment.copy(item.source, item.sourceOffset, buffer, payloadOffset(), length);
        commit(item.kind, length, item.id, item.token, item.offset, item.extra);
        advance(item, length);
      } else {
        break;
      }
      staged = true;
    }
    return staged;
  }

  private void advance(Posted item, int bytes) {
    item.offset += bytes;
    item.sourceOffset += bytes;
    item.remaining -= bytes;
    if (item.remaining == 0) {
      Runnable whenSent = item.whenSent;
      item.source = Segments.EMPTY;
      item.whenSent = null;
      spare.push(queue.remove());
      finished++;
      queuedReplies -= FrameType.of(item.kind) == FrameType.REPLY ? 1 : 0;
      if (whenSent != null) {
        whenSent.run();
      }
    }
  }
}

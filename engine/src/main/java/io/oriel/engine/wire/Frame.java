package io.oriel.engine.wire;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.engine.memory.Packing;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A received frame, valid until its handler returns. The header is 32 bytes in native order: kind
 * (type and detail), payload length, id, token, offset, extra. {@link FrameType} gives meanings.
 */
public final class Frame {
  public static final int HEADER_BYTES = 32;

  /** A payload up to this size is whole when the handler runs. A longer one is streamed. */
  public static final int MAX_WHOLE_BYTES = 32 << 10;

  static final int MAX_PAYLOAD_BYTES = 1 << 20;

  private final MemorySegment bytes;

  private long at;
  private FrameType type = FrameType.FLUSH;
  private int detail;
  private int length;
  private int present;

  /** Where the rest of a streamed payload goes; null discards it. */
  @Nullable MemorySegment destination;

  long destinationOffset;
  @Nullable Runnable whenDelivered;

  /** A view that moves over the frames in this memory. */
  public Frame(MemorySegment bytes) {
    this.bytes = bytes;
  }

  static void writeHeader(
      MemorySegment to, long at, int kind, int length, int id, int token, long offset, long extra) {
    to.set(JAVA_INT_UNALIGNED, at, kind);
    to.set(JAVA_INT_UNALIGNED, at + 4, length);
    to.set(JAVA_INT_UNALIGNED, at + 8, id);
    to.set(JAVA_INT_UNALIGNED, at + 12, token);
    to.set(JAVA_LONG_UNALIGNED, at + 16, offset);
    to.set(JAVA_LONG_UNALIGNED, at + 24, extra);
  }

  static void rewriteHeader(MemorySegment to, long at, int length, long extra) {
    to.set(JAVA_INT_UNALIGNED, at + 4, length);
    to.set(JAVA_LONG_UNALIGNED, at + 24, extra);
  }

  /** Moves to the header at {@code start}; the bytes up to {@code end} have arrived. */
  public void read(long start, long end) {
    at = start;
    int kind = bytes.get(JAVA_INT_UNALIGNED, start);
    type = FrameType.of(kind);
    detail = kind >>> Byte.SIZE;
    length = bytes.get(JAVA_INT_UNALIGNED, start + 4);
    if (length < 0 || length > MAX_PAYLOAD_BYTES) {
      throw new MalformedFrameException(type + " with a payload of " + length + " bytes");
    }
    present = (int) Math.min(length, end - start - HEADER_BYTES);
  }

  public FrameType type() {
    return type;
  }

  public int detail() {
    return detail;
  }

  /** Of the payload. */
  public int length() {
    return length;
  }

  public int id() {
    return bytes.get(JAVA_INT_UNALIGNED, at + 8);
  }

  public int token() {
    return bytes.get(JAVA_INT_UNALIGNED, at + 12);
  }

  public long offset() {
    return bytes.get(JAVA_LONG_UNALIGNED, at + 16);
  }

  public long extra() {
    return bytes.get(JAVA_LONG_UNALIGNED, at + 24);
  }

  /** The memory that holds the whole payload, from {@link #payloadOffset}. */
  public MemorySegment payload() {
    require(length <= MAX_WHOLE_BYTES, "payload too long");
    return bytes;
  }

  public long payloadOffset() {
    return at + HEADER_BYTES;
  }

  /** Copies the whole frame, header included. */
  public void copyTo(MemorySegment to, long offset) {
    MemorySegment.copy(payload(), at, to, offset, HEADER_BYTES + (long) length);
  }

  /** Moves the payload, now or as it arrives, and then runs the action: before any later frame. */
  public void deliver(MemorySegment to, long offset, @Nullable Runnable then) {
    Packing.copy(bytes, payloadOffset(), to, offset, present);
    if (present < length) {
      destination = to;
      destinationOffset = offset + present;
      whenDelivered = then;
    } else if (then != null) {
      then.run();
    }
  }

  public void require(boolean holds, String problem) {
    if (!holds) {
      throw new MalformedFrameException(type + ": " + problem);
    }
  }

  /** The payload bytes that had arrived when the header was read. */
  int present() {
    return present;
  }
}

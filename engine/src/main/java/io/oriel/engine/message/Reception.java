package io.oriel.engine.message;

import static java.util.Objects.requireNonNull;

import io.oriel.Buffer;
import io.oriel.ErrorClass;
import io.oriel.Messaging;
import io.oriel.OrielException;
import io.oriel.Status;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Segments;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A receive, from its posting to the delivery of its data. As a condition, whether it is done. */
final class Reception implements Operation, BooleanSupplier {
  /** The most that a receive with no buffer allocates on a peer's word. */
  private static final long MAX_NOTE_BYTES = 64 << 20;

  int source;
  int tag;

  /** Where staged data goes in the end. With neither this nor a landing, any size is taken. */
  private final @Nullable Buffer buffer;

  /** Whether the data lands in the caller's memory, and how much fits there. */
  private boolean direct;

  private long capacity;
  private @Nullable Status status;
  private @Nullable OrielException error;
  private MemorySegment landing = Segments.EMPTY;
  private long landingOffset;
  private long accepted;
  private boolean staged;
  private boolean done;

  /**
   * The data lands in the buffer if any thread can write it there packed.
   *
   * @param blocking whether the buffer's thread stays in the call until the data is here
   */
  Reception(int source, int tag, @Nullable Buffer buffer, boolean blocking) {
    this.source = source;
    this.tag = tag;
    this.buffer = buffer;
    capacity = buffer == null ? Long.MAX_VALUE : buffer.bytes();
    if (buffer != null
        && Packing.isPacked(buffer)
        && (blocking || !Segments.isConfined(buffer.memory()))) {
      landIn(buffer.memory(), buffer.offset());
    }
  }

  /** Makes one without a buffer into a blocking receive of packed bytes, after {@link #clear}. */
  void renew(int newSource, int newTag, MemorySegment memory, long offset, long bytes) {
    source = newSource;
    tag = newTag;
    capacity = bytes;
    landIn(memory, offset);
  }

  /** Once it is done: lets go of the caller's memory. */
  void clear() {
    landing = Segments.EMPTY;
    done = false;
  }

  static boolean matches(int source, int tag, int actualSource, int actualTag) {
    return (source == actualSource || source == Messaging.ANY_SOURCE)
        && (tag == actualTag || tag == Messaging.ANY_TAG);
  }

  void matched(Status envelope) {
    status = envelope;
    accepted = Math.min(envelope.bytes(), capacity);
    if (!direct && accepted > 0) {
      stage();
    }
  }

  private void landIn(MemorySegment memory, long offset) {
    direct = true;
    landing = Segments.lend(memory);
    landingOffset = Segments.lentOffset(memory) + offset;
  }

  private void stage() {
    if (buffer == null && accepted > MAX_NOTE_BYTES) {
      error =
          new OrielException(
              ErrorClass.COUNT,
              "a set-up message has %d bytes, over the limit of %d"
                  .formatted(accepted, MAX_NOTE_BYTES));
      accepted = 0;
      return;
    }
    try {
      landing = Segments.temporary(accepted);
      staged = true;
    } catch (OrielException noMemory) {
      error = noMemory;
      accepted = 0;
    }
  }

  long accepted() {
    return accepted;
  }

  MemorySegment landing() {
    return landing;
  }

  long landingOffset() {
    return landingOffset;
  }

  void finish() {
    done = true;
  }

  Status status() {
    return requireNonNull(status);
  }

  @Override
  public boolean isDone() {
    return done;
  }

  @Override
  public void collect() {
    if (error != null) {
      throw error;
    }
    if (buffer != null) {
      unstage(buffer);
    }
    checkFits(status(), capacity);
  }

  static void checkFits(Status message, long capacity) {
    if (message.bytes() > capacity) {
      throw new OrielException(
          ErrorClass.TRUNCATE,
          "the message from rank %d with tag %d has %d bytes, but the buffer holds %d"
              .formatted(message.source(), message.tag(), message.bytes(), capacity),
          null,
          new Status(message.source(), message.tag(), capacity));
    }
  }

  @Override
  public boolean getAsBoolean() {
    return done;
  }

  @Override
  public void checkPortable() {
    if (buffer != null && Segments.isConfined(buffer.memory())) {
      throw new OrielException(
          ErrorClass.BUFFER,
          "no other thread can fill a confined buffer; use Arena.ofShared() or a heap array");
    }
  }

  private synchronized void unstage(Buffer destination) {
    if (staged) {
      Segments.checkWritable(destination.memory());
      Packing.unpack(landing, destination);
      landing = Segments.EMPTY;
      staged = false;
    }
  }
}

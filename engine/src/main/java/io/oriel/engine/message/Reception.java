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
import org.jspecify.annotations.Nullable;

/** A receive, from its posting to the delivery of its data. */
final class Reception implements Operation {
  final int source;
  final int tag;

  /** The most that a receive with no buffer allocates on a peer's word. */
  private static final long MAX_NOTE_BYTES = 64 << 20;

  /** Null takes a message of any size up to that. */
  private final @Nullable Buffer buffer;

  /** Whether the buffer's thread stays in the call until the data is here. */
  private final boolean blocking;

  private @Nullable Status status;
  private @Nullable OrielException error;
  private MemorySegment landing = Segments.EMPTY;
  private long landingOffset;
  private long accepted;
  private boolean staged;
  private boolean done;

  Reception(int source, int tag, @Nullable Buffer buffer, boolean blocking) {
    this.source = source;
    this.tag = tag;
    this.buffer = buffer;
    this.blocking = blocking;
  }

  static boolean matches(int source, int tag, int actualSource, int actualTag) {
    return (source == actualSource || source == Messaging.ANY_SOURCE)
        && (tag == actualTag || tag == Messaging.ANY_TAG);
  }

  /** Chooses where the data lands: in the buffer if any thread can write it there packed. */
  void matched(Status envelope) {
    status = envelope;
    if (buffer == null && envelope.bytes() > MAX_NOTE_BYTES) {
      error =
          new OrielException(
              ErrorClass.COUNT,
              "a set-up message has %d bytes, over the limit of %d"
                  .formatted(envelope.bytes(), MAX_NOTE_BYTES));
      return;
    }
    accepted = buffer == null ? envelope.bytes() : Math.min(envelope.bytes(), buffer.bytes());
    if (accepted == 0) {
      return;
    }
    if (buffer != null
        && Packing.isPacked(buffer)
        && (blocking || !Segments.isConfined(buffer.memory()))) {
      landing = Segments.lend(buffer.memory());
      landingOffset = Segments.lentOffset(buffer.memory()) + buffer.offset();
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
      if (status().bytes() > accepted) {
        throw new OrielException(
            ErrorClass.TRUNCATE,
            "the message from rank %d with tag %d has %d bytes, but the buffer holds %d"
                .formatted(status().source(), status().tag(), status().bytes(), accepted));
      }
    }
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

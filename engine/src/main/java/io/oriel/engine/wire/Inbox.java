package io.oriel.engine.wire;

import io.oriel.engine.memory.Segments;
import io.oriel.spi.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Cuts one link's bytes into frames. It never stops reading, so no peer can stall on it. */
final class Inbox {
  private static final int CAPACITY = 64 << 10;

  /** From this size, the rest of a payload is read straight into permanent memory. */
  private static final int DIRECT_BYTES = 16 << 10;

  private final MemorySegment buffer = Arena.ofAuto().allocate(CAPACITY, 64);
  private final Frame frame = new Frame(buffer);
  private final Link link;
  private final Channel channel;
  private final FrameHandler handler;

  private int start;
  private int end;

  /** Bytes of a streamed payload that are still to come. While there are any, nothing is held. */
  private int owed;

  Inbox(Link link, Channel channel, FrameHandler handler) {
    this.link = link;
    this.channel = channel;
    this.handler = handler;
  }

  /** Reads once, and handles what is complete. Returns whether any bytes came. */
  boolean receive() {
    MemorySegment destination = frame.destination;
    if (owed >= DIRECT_BYTES && destination != null && Segments.isPermanent(destination)) {
      int count = link.read(destination, frame.destinationOffset, owed);
      streamed(count);
      return count > 0;
    }
    int count = link.read(buffer, end, CAPACITY - end);
    if (count == 0) {
      return false;
    }
    end += count;
    if (owed > 0) {
      start = Math.min(owed, count);
      if (destination != null) {
        MemorySegment.copy(buffer, 0, destination, frame.destinationOffset, start);
      }
      streamed(start);
    }
    handleFrames();
    return true;
  }

  private void handleFrames() {
    while (end - start >= Frame.HEADER_BYTES) {
      frame.read(start, end);
      int missing = frame.length() - frame.present();
      if (missing > 0 && frame.length() <= Frame.MAX_WHOLE_BYTES) {
        break;
      }
      start += Frame.HEADER_BYTES + frame.present();
      owed = missing;
      handler.handle(channel, frame);
    }
    if (start < end) {
      MemorySegment.copy(buffer, start, buffer, 0, end - start);
    }
    end -= start;
    start = 0;
  }

  private void streamed(int count) {
    frame.destinationOffset += count;
    owed -= count;
    if (owed == 0) {
      Runnable then = frame.whenDelivered;
      frame.destination = null;
      frame.whenDelivered = null;
      if (then != null) {
        then.run();
      }
    }
  }
}

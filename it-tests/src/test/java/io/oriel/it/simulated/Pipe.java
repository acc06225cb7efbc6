package io.oriel.it.simulated;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** One direction of a link. */
final class Pipe {
  private record Packet(long due, ByteBuffer bytes) {}

  private final Weather weather;
  private final SimulatedTransport sender;
  private final SimulatedTransport receiver;
  private final Gate gate;
  private final Deque<Packet> inFlight = new ArrayDeque<>();
  private final Deque<ByteBuffer> arrived = new ArrayDeque<>();
  private int room;
  private long writes;

  Pipe(Weather weather, SimulatedTransport sender, SimulatedTransport receiver) {
    this.weather = weather;
    this.sender = sender;
    this.receiver = receiver;
    this.gate = new Gate(weather, sender, sender::roomMade);
    this.room = weather.oneOf(20_000, 150_000, 1 << 20);
  }

  int write(MemorySegment head, MemorySegment body) {
    long offered = head.byteSize() + body.byteSize();
    if (offered == 0 || !gate.admits(room > 0)) {
      return 0;
    }
    int taken = weather.prefix((int) Math.min(offered, room));
    long ofHead = Math.min(taken, head.byteSize());
    byte[] bytes = new byte[taken];
    MemorySegment.copy(head, 0, MemorySegment.ofArray(bytes), 0, ofHead);
    MemorySegment.copy(body, 0, MemorySegment.ofArray(bytes), ofHead, taken - ofHead);
    room -= taken;
    writes++;
    inFlight.add(new Packet(weather.soon(), ByteBuffer.wrap(bytes)));
    if (taken < offered) {
      gate.tookPrefix();
    }
    receiver.reschedule();
    return taken;
  }

  int read(MemorySegment destination) {
    if (arrived.isEmpty() || destination.byteSize() == 0 || weather.oneIn(20)) {
      return 0;
    }
    int wanted = weather.prefix((int) destination.byteSize());
    int done = 0;
    while (done < wanted && !arrived.isEmpty()) {
      ByteBuffer first = arrived.getFirst();
      int length = Math.min(wanted - done, first.remaining());
      MemorySegment.copy(MemorySegment.ofBuffer(first), 0, destination, done, length);
      done += length;
      if (!first.position(first.position() + length).hasRemaining()) {
        arrived.removeFirst();
      }
    }
    if (room == 0) {
      sender.reschedule();
    }
    room += done;
    return done;
  }

  /** Also true, now and then, of a pipe that has nothing. */
  boolean seemsReadable() {
    return isReadable() || (!inFlight.isEmpty() && weather.oneIn(50));
  }

  long writes() {
    return writes;
  }

  boolean isReadable() {
    return !arrived.isEmpty();
  }

  long advanceSender(long now) {
    return gate.advance(now, room > 0);
  }

  long advanceReceiver(long now) {
    while (!inFlight.isEmpty() && inFlight.getFirst().due <= now) {
      arrived.add(inFlight.removeFirst().bytes);
      receiver.happened();
    }
    return inFlight.isEmpty() ? Weather.NEVER : inFlight.getFirst().due;
  }
}

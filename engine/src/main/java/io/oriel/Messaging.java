package io.oriel;

import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * A communicator's two-sided calls. Messages from one rank that match the same receive arrive in
 * the order sent. Tags are 0 or more. A message longer than the receive buffer fills it, is
 * consumed, and is a TRUNCATE error at the receiver; a shorter one leaves the rest untouched.
 *
 * <p>A send may wait for its receive: it does when the message is large, or when the receiver holds
 * many unreceived ones.
 */
public interface Messaging {
  /** As a source: any rank. */
  int ANY_SOURCE = Integer.MIN_VALUE;

  /** As a receive's or probe's tag: any tag. */
  int ANY_TAG = Integer.MIN_VALUE;

  /** Returns when the buffer can be reused. */
  void send(int destination, int tag, MemorySegment data);

  /** Sends part of a buffer, without the cost of a slice. */
  void send(int destination, int tag, MemorySegment data, long offset, long bytes);

  void send(int destination, int tag, Buffer data);

  Status recv(int source, int tag, MemorySegment buffer);

  Status recv(int source, int tag, MemorySegment buffer, long offset, long bytes);

  Status recv(int source, int tag, Buffer buffer);

  Request isend(int destination, int tag, Buffer data);

  default Request isend(int destination, int tag, MemorySegment data) {
    return isend(destination, tag, Buffer.of(data));
  }

  /**
   * A buffer from a confined arena is filled when its thread tests or waits. Other threads, and
   * {@link Request#future}, get a BUFFER error for such a request.
   */
  Request.Receive irecv(int source, int tag, Buffer buffer);

  default Request.Receive irecv(int source, int tag, MemorySegment buffer) {
    return irecv(source, tag, Buffer.of(buffer));
  }

  /** Sends and receives at once, so that rings cannot deadlock. The buffers must not overlap. */
  Status sendRecv(
      int destination, int sendTag, Buffer data, int source, int receiveTag, Buffer buffer);

  default Status sendRecv(
      int destination,
      int sendTag,
      MemorySegment data,
      int source,
      int receiveTag,
      MemorySegment buffer) {
    return sendRecv(destination, sendTag, Buffer.of(data), source, receiveTag, Buffer.of(buffer));
  }

  /** Waits for a matching message and leaves it to be received, possibly by another thread. */
  Status probe(int source, int tag);

  Optional<Status> iprobe(int source, int tag);

  /** Waits for a matching message and takes it, so that no other receive or probe sees it. */
  Message mprobe(int source, int tag);

  Optional<Message> improbe(int source, int tag);

  /** A message that was received already, or probed elsewhere, is a REQUEST error. */
  Status mrecv(Message message, Buffer buffer);

  default Status mrecv(Message message, MemorySegment buffer) {
    return mrecv(message, Buffer.of(buffer));
  }

  Request.Receive imrecv(Message message, Buffer buffer);

  default Request.Receive imrecv(Message message, MemorySegment buffer) {
    return imrecv(message, Buffer.of(buffer));
  }
}

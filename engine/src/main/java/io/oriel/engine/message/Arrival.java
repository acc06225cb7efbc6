package io.oriel.engine.message;

import io.oriel.Status;
import io.oriel.engine.wire.Channel;

/** A message whose envelope is here, and which no receive has taken yet. */
final class Arrival {
  /** In place of a send's id: the data came with the envelope. */
  static final int EAGER = -1;

  final Channel channel;
  final Status status;
  final int sendId;

  /** The data if eager; otherwise a descriptor of registered memory, or nothing. */
  final byte[] payload;

  Arrival(Channel channel, Status status, int sendId, byte[] payload) {
    this.channel = channel;
    this.status = status;
    this.sendId = sendId;
    this.payload = payload;
  }
}

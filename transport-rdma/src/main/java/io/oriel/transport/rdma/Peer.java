package io.oriel.transport.rdma;

import java.util.function.Consumer;

/** Another rank, or this one by loopback: its link, its queue and the state of its connection. */
final class Peer {
  /** Only ever advances, which is what makes a handshake's proof single-use. */
  enum State {
    IDLE,
    DIALLING,
    ACCEPTING,
    CONNECTED,
    FAILED
  }

  final int rank;
  final Endpoint endpoint;
  final SendQueue sends;
  final RdmaLink link;
  final RdmaQueue queue;

  State state = State.IDLE;

  private final Connector connector;

  Peer(int rank, Endpoint endpoint, Adapter adapter, Connector connector, Consumer<Peer> readable) {
    this.rank = rank;
    this.endpoint = endpoint;
    this.connector = connector;
    int messageBytes = Math.min(adapter.limits.messageBytes(), endpoint.messageBytes());
    sends = new SendQueue(this, adapter, connector);
    link = new RdmaLink(this, sends, adapter, connector.size(), messageBytes, readable);
    queue = new RdmaQueue(sends, adapter.staging.memory(), messageBytes);
  }

  boolean isSelf() {
    return rank == connector.rank();
  }

  void fail(String reason) {
    connector.fail(this, reason);
  }
}

package io.oriel.transport.rdma;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** Where a rank listens, the limits that its peers must keep to, and its nonce for this run. */
record Endpoint(InetSocketAddress socket, int messageBytes, int reads, ByteBuffer nonce) {
  static final int NONCE_BYTES = 16;

  static Endpoint decode(byte[] address) {
    ByteBuffer in = ByteBuffer.wrap(address);
    int port = in.getInt();
    int messageBytes = in.getInt();
    int reads = in.getInt();
    byte[] nonce = new byte[NONCE_BYTES];
    byte[] host = new byte[in.get(nonce).remaining()];
    in.get(host);
    try {
      return new Endpoint(
          new InetSocketAddress(InetAddress.getByAddress(host), port),
          messageBytes,
          reads,
          ByteBuffer.wrap(nonce));
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("not an RDMA address", e);
    }
  }

  byte[] encode() {
    byte[] host = socket.getAddress().getAddress();
    return ByteBuffer.allocate(3 * Integer.BYTES + NONCE_BYTES + host.length)
        .putInt(socket.getPort())
        .putInt(messageBytes)
        .putInt(reads)
        .put(nonce.duplicate())
        .put(host)
        .array();
  }
}

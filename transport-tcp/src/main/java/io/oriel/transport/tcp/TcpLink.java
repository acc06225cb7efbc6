package io.oriel.transport.tcp;

import io.oriel.spi.Link;
import io.oriel.transport.tcp.Sockets.Wire;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The stream to one peer. It holds no bytes: what it takes is in the kernel's hands. */
final class TcpLink implements Link {
  private record Connection(Wire wire, Readiness.Watch watch) {}

  private final TcpTransport transport;
  private final int peer;
  private @Nullable Connection connection;
  private boolean dialled;
  private boolean broken;
  private int redials;

  TcpLink(TcpTransport transport, int peer) {
    this.transport = transport;
    this.peer = peer;
  }

  @Override
  public int write(
      MemorySegment head,
      long headOffset,
      int headLength,
      MemorySegment body,
      long bodyOffset,
      int bodyLength) {
    Connection open = connection;
    if (open == null) {
      connect();
      return 0;
    }
    if (headLength == 0 && bodyLength == 0) {
      return 0;
    }
    try {
      int taken = open.wire().write(head, headOffset, headLength, body, bodyOffset, bodyLength);
      boolean full = taken - headLength < bodyLength;
      if (full) {
        transport.countStall();
      }
      open.watch().setFull(full);
      return taken;
    } catch (IOException e) {
      lose("broke: " + e.getMessage());
      return 0;
    }
  }

  @Override
  public int read(MemorySegment destination, long offset, int length) {
    Connection open = connection;
    if (open == null || length == 0) {
      return 0;
    }
    try {
      int count = open.wire().read(destination, offset, length);
      if (count >= 0) {
        return count;
      }
      lose("was closed");
    } catch (IOException e) {
      lose("broke: " + e.getMessage());
    }
    return 0;
  }

  void connect() {
    if (!dialled && !isSettled()) {
      dialled = true;
      transport.dial(this);
    }
  }

  int peer() {
    return peer;
  }

  /** Whether the link has, or has had, the only connection that it will ever have. */
  boolean isSettled() {
    return connection != null || broken;
  }

  boolean isBroken() {
    return broken;
  }

  int countRedial() {
    return ++redials;
  }

  void establish(Wire wire, Readiness.Watch watch) {
    connection = new Connection(wire, watch);
    watch.onReady(() -> transport.noteReadable(peer));
    transport.established(this);
  }

  void fail(String reason) {
    broken = true;
    if (connection != null) {
      connection.watch().close();
      connection = null;
    }
    transport.failed(this, reason);
  }

  void lose(String how) {
    if (!broken) {
      fail("its TCP connection to rank " + transport.rank() + " " + how);
    }
  }
}

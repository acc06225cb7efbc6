package io.oriel.engine.control;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.JobSecret;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Passes the results of gathers on to this rank's children in a tree, so that no rank sends more
 * than {@link #FAN_OUT} copies. The tree only saves work: a child that it fails asks rank 0 itself.
 * On the loop's thread.
 */
final class Relay {
  static final int FAN_OUT = 16;

  private final int rank;
  private final long expected;
  private final Map<Integer, Connection> children = new HashMap<>();
  private final Doorman doorman;

  /** Gathers go in lock step, so a child that connects late has missed no other. */
  private @Nullable ByteBuffer latest;

  Relay(Loop loop, int rank, int size, InetAddress host, JobSecret secret) throws IOException {
    this.rank = rank;
    expected = childrenOf(rank, size).count();
    doorman = Doorman.ofRun(loop, host, secret, this::admit);
  }

  static int parentOf(int rank) {
    return (rank - 1) / FAN_OUT;
  }

  static IntStream childrenOf(int rank, int size) {
    return IntStream.range(rank * FAN_OUT + 1, Math.min(size, (rank + 1) * FAN_OUT + 1));
  }

  /** What tells the children where to connect. */
  Frame announcement() throws IOException {
    return doorman.announcement(Frame.Kind.RELAY);
  }

  void forward(Frame result) {
    latest = result.encode();
    for (Connection child : children.values()) {
      if (child.isBehind()) {
        // It got the last result elsewhere, or this one could not exist.
        child.close();
      }
      child.send(requireNonNull(latest));
    }
  }

  private void admit(Connection connection, int child) {
    if (child < 1 || parentOf(child) != rank || children.putIfAbsent(child, connection) != null) {
      connection.close();
      return;
    }
    connection.trust(new Mute());
    if (latest != null) {
      connection.send(latest);
    }
    if (children.size() == expected) {
      doorman.close();
    }
  }

  /** Children have nothing to say here, and rank 0 notices if one fails. */
  private static final class Mute implements Connection.Handler {
    @Override
    public void received(Connection from, Frame frame) throws IOException {
      throw frame.unexpected();
    }

    @Override
    public void lost(Connection connection, IOException cause) {}
  }
}

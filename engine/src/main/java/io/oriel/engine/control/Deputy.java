package io.oriel.engine.control;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A second star of connections, round rank 1, over which news of a failure spreads while rank 0 is
 * paused. A rank acts on it only if rank 0 then does not answer, so a connection that is refused or
 * reset costs a healthy job nothing. On the loop's thread.
 */
final class Deputy {
  static final int RANK = 1;

  /** Twice this is under the grace of two broken links, after which a survivor might be blamed. */
  private static final Duration ANSWER_TIME = Duration.ofMillis(200);

  private final Loop loop;
  private final Member self;
  private final Map<Integer, Line> lines = new HashMap<>();
  private @Nullable Doorman doorman;
  private boolean introduced;
  private boolean rankZeroIsAsked;
  private boolean over;

  Deputy(Loop loop, Member self) {
    this.loop = loop;
    this.self = self;
  }

  static IntStream ranksServed(int size) {
    return IntStream.range(RANK + 1, size);
  }

  /** At rank 1. Returns what tells the others where to connect, unless it cannot listen. */
  Optional<Frame> open() {
    try {
      Doorman door = Doorman.ofRun(loop, self.address(), self.secret(), this::admit);
      doorman = door;
      return Optional.of(door.announcement(Frame.Kind.DEPUTY));
    } catch (IOException noNetwork) {
      return Optional.empty();
    }
  }

  /** At the ranks above it. */
  void dial(Frame announcement) throws IOException {
    InetSocketAddress door = announcement.door();
    if (introduced || self.rank() <= RANK) {
      throw announcement.unexpected();
    }
    introduced = true;
    new Visit(self, connection -> addLine(RANK, connection), () -> {}).dial(loop, door);
  }

  void heardRankZero() {
    rankZeroIsAsked = false;
  }

  /** This rank's part in the job is over, so the end of its connections will mean nothing. */
  void leave() {
    tell(Frame.of(Frame.Kind.LEAVE, 0));
  }

  /** Each rank judges rank 0 for itself. */
  void failed(int rank, String reason) {
    if (rank == 0) {
      leave();
    } else {
      tell(Frame.of(Frame.Kind.FAILED, rank, reason));
    }
  }

  private void tell(Frame last) {
    if (!over) {
      over = true;
      lines.values().forEach(line -> line.connection.send(last));
    }
  }

  private void admit(Connection connection, int rank) {
    if (rank <= RANK || rank >= self.size() || lines.containsKey(rank)) {
      connection.close();
      return;
    }
    addLine(rank, connection);
    if (doorman != null && lines.size() == self.size() - RANK - 1) {
      doorman.close();
    }
  }

  private void addLine(int rank, Connection connection) {
    Line line = new Line(rank, connection);
    lines.put(rank, line);
    connection.trust(line);
    if (!over) {
      connection.send(Frame.of(Frame.Kind.ALIVE, 0));
    }
  }

  private void suspect(int rank, String reason) {
    if (over || rankZeroIsAsked) {
      return;
    }
    rankZeroIsAsked = true;
    self.pingRankZero();
    loop.schedule(
        ANSWER_TIME,
        () -> {
          if (rankZeroIsAsked && !over) {
            self.conclude(rank, reason);
          }
        });
  }

  private final class Line implements Connection.Handler {
    private final int rank;
    private final Connection connection;

    /** From the other end's greeting until its last word. */
    private boolean watched;

    Line(int rank, Connection connection) {
      this.rank = rank;
      this.connection = connection;
    }

    @Override
    public void received(Connection from, Frame frame) throws IOException {
      watched = frame.kind() == Frame.Kind.ALIVE;
      switch (frame.kind()) {
        case ALIVE, LEAVE -> {}
        case FAILED -> suspect(frame.rank(self.size()), Member.brief(frame.text(0)));
        default -> throw frame.unexpected();
      }
    }

    @Override
    public void lost(Connection ended, IOException cause) {
      if (watched) {
        suspect(rank, Member.lossReason(cause));
      }
    }
  }
}

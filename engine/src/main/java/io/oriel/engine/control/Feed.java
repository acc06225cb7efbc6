package io.oriel.engine.control;

import java.io.IOException;

/**
 * Takes the results of gathers from the {@link Relay} of this rank's parent, and turns to rank 0
 * for good if that breaks or lags. On the loop's thread.
 */
final class Feed implements Connection.Handler {
  private static final int MOST_BEATS_BEHIND = 2;

  private final Loop loop;
  private final Member self;
  private final Visit visit;
  private boolean introduced;
  private boolean direct;
  private int beatsBehind;

  Feed(Loop loop, Member self) {
    this.loop = loop;
    this.self = self;
    visit = new Visit(self, parent -> parent.trust(this), this::turnToRankZero);
    direct = Relay.parentOf(self.rank()) == 0;
  }

  boolean isDirect() {
    return direct;
  }

  void dial(Frame announcement) throws IOException {
    if (introduced) {
      throw announcement.unexpected();
    }
    introduced = true;
    if (!direct) {
      visit.dial(loop, announcement.door());
    }
  }

  /** Rank 0's heartbeat says whether it has sent a result that has not come here. */
  void noteBeat(boolean behind) {
    beatsBehind = behind ? beatsBehind + 1 : 0;
    if (beatsBehind == MOST_BEATS_BEHIND) {
      turnToRankZero();
    }
  }

  @Override
  public void received(Connection from, Frame frame) throws IOException {
    if (frame.kind() != Frame.Kind.GATHER) {
      throw frame.unexpected();
    }
    beatsBehind = 0;
    self.gathered(frame);
  }

  @Override
  public void lost(Connection ended, IOException cause) {
    turnToRankZero();
  }

  private void turnToRankZero() {
    visit.close();
    if (!direct) {
      direct = true;
      self.askDirectly();
    }
  }
}

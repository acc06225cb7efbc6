package io.oriel.engine.rma;

import io.oriel.Group;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Wait;

/** The ranks of a window, and the way to their agents. */
public final class Peers {
  private final String subject;
  private final Group group;
  private final int rank;
  private final int[] ids;
  private final Lane lane;
  private final Progress progress;

  /** The ids are each rank's for this window. */
  public Peers(String windowName, Group group, int rank, int[] ids, Lane lane, Progress progress) {
    this.subject = "window \"" + windowName + "\"";
    this.group = group;
    this.rank = rank;
    this.ids = ids;
    this.lane = lane;
    this.progress = progress;
  }

  public Group group() {
    return group;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return ids.length;
  }

  public Lane lane() {
    return lane;
  }

  public Progress progress() {
    return progress;
  }

  /** The window in a message, by the name that it was created with. */
  String subject() {
    return subject;
  }

  int id(int peer) {
    return ids[peer];
  }

  Channel channel(int peer) {
    return lane.channel(group.worldRank(peer));
  }

  /** The rank that a frame comes from. */
  int sender(Channel from, Frame frame) {
    int sender = frame.token();
    frame.require(
        sender >= 0 && sender < ids.length && group.worldRank(sender) == from.peer(),
        "not the sender's rank");
    return sender;
  }

  /** The peer may be {@link Wait#ANY_PEER}. */
  Wait waitFor(String what, int peer) {
    return progress.waitFor(lane.alone(), what, subject, peer < 0 ? peer : group.worldRank(peer));
  }

  public Wait pollFor(String what, int peer) {
    return progress.pollFor(what, subject, peer < 0 ? peer : group.worldRank(peer));
  }
}

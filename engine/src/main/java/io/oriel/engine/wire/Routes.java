package io.oriel.engine.wire;

import io.oriel.Group;
import java.util.List;
import java.util.stream.IntStream;

/** A rank's lanes, and the one that carries its messages to each peer. Immutable. */
public final class Routes {
  private final List<Lane> lanes;
  private final Lane[] byPeer;

  /** Some lane reaches every peer. */
  public Routes(List<Lane> lanes, int size) {
    this.lanes = List.copyOf(lanes);
    this.byPeer =
        IntStream.range(0, size)
            .mapToObj(peer -> lanes.stream().filter(l -> l.reaches(peer)).findFirst().orElseThrow())
            .toArray(Lane[]::new);
  }

  /** In order of preference. */
  public List<Lane> lanes() {
    return lanes;
  }

  public List<Lane> reachingAll(Group group) {
    return lanes.stream().filter(lane -> worldRanks(group).allMatch(lane::reaches)).toList();
  }

  public Lane to(int peer) {
    return byPeer[peer];
  }

  /** The lanes on which a group's messages travel. */
  public Lane[] to(Group group) {
    return worldRanks(group).mapToObj(this::to).distinct().toArray(Lane[]::new);
  }

  private static IntStream worldRanks(Group group) {
    return IntStream.range(0, group.size()).map(group::worldRank);
  }
}

package io.oriel;

import java.util.Arrays;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of a job's processes. Immutable, and equal to a group with the same members in the
 * same order. A rank outside the group, or given twice, is a RANK error.
 */
public final class Group {
  public static final Group EMPTY = new Group(new int[0]);

  private final int[] worldRanks;
  private final int[] ranksByWorldRank;

  private Group(int[] worldRanks) {
    this.worldRanks = worldRanks;
    this.ranksByWorldRank = new int[IntStream.of(worldRanks).max().orElse(-1) + 1];
    Arrays.fill(ranksByWorldRank, -1);
    for (int rank = 0; rank < worldRanks.length; rank++) {
      if (ranksByWorldRank[worldRanks[rank]] >= 0) {
        throw new OrielException(
            ErrorClass.RANK, "world rank " + worldRanks[rank] + " is given twice for one group");
      }
      ranksByWorldRank[worldRanks[rank]] = rank;
    }
  }

  /** The group of a whole job of this size. */
  public static Group world(int size) {
    return new Group(IntStream.range(0, size).toArray());
  }

  public int size() {
    return worldRanks.length;
  }

  /** A member's rank in the whole job. */
  public int worldRank(int rank) {
    if (rank < 0 || rank >= worldRanks.length) {
      throw new OrielException(
          ErrorClass.RANK, "rank %d is outside a group of %d".formatted(rank, size()));
    }
    return worldRanks[rank];
  }

  public boolean containsWorldRank(int worldRank) {
    return worldRank >= 0
        && worldRank < ranksByWorldRank.length
        && ranksByWorldRank[worldRank] >= 0;
  }

  /** The rank here of a member, given by its rank in the whole job. */
  public int rankOfWorldRank(int worldRank) {
    if (!containsWorldRank(worldRank)) {
      throw new OrielException(
          ErrorClass.RANK, "world rank %d is not in %s".formatted(worldRank, this));
    }
    return ranksByWorldRank[worldRank];
  }

  /** A member's rank in another group, if it is there. */
  public OptionalInt translate(int rank, Group other) {
    int worldRank = worldRank(rank);
    return other.containsWorldRank(worldRank)
        ? OptionalInt.of(other.rankOfWorldRank(worldRank))
        : OptionalInt.empty();
  }

  /** These members, in the order given. */
  public Group include(int... ranks) {
    return new Group(IntStream.of(ranks).map(this::worldRank).toArray());
  }

  public Group exclude(int... ranks) {
    return difference(include(ranks));
  }

  /** This group's members, then the other's that are new. */
  public Group union(Group other) {
    return new Group(IntStream.concat(members(), other.difference(this).members()).toArray());
  }

  public Group intersection(Group other) {
    return new Group(members().filter(other::containsWorldRank).toArray());
  }

  public Group difference(Group other) {
    return new Group(members().filter(member -> !other.containsWorldRank(member)).toArray());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Group group && Arrays.equals(worldRanks, group.worldRanks);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(worldRanks);
  }

  @Override
  public String toString() {
    return "the group of world ranks " + Arrays.toString(worldRanks);
  }

  private IntStream members() {
    return IntStream.of(worldRanks);
  }
}

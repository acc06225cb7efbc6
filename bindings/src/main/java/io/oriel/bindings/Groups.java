package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_GROUP_EMPTY;
import static io.oriel.bindings.Abi.MPI_IDENT;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;
import static io.oriel.bindings.Abi.MPI_SIMILAR;
import static io.oriel.bindings.Abi.MPI_UNDEFINED;
import static io.oriel.bindings.Abi.MPI_UNEQUAL;

import io.oriel.Group;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The calls on groups. */
final class Groups {
  static final Handles<Group> HANDLES = new Handles<>(Handles.Kind.GROUP);

  private static final int RANGE_FIELDS = 3;

  static {
    HANDLES.predefine(MPI_GROUP_EMPTY, Group.EMPTY);
  }

  private Groups() {}

  static int adopt(Group group) {
    return group.size() == 0 ? MPI_GROUP_EMPTY : HANDLES.add(group);
  }

  static int comparison(Group first, Group second) {
    if (first.equals(second)) {
      return MPI_IDENT;
    }
    return first.size() == second.size() && first.difference(second).size() == 0
        ? MPI_SIMILAR
        : MPI_UNEQUAL;
  }

  static void size(Group group, Cells size) {
    size.set(group.size());
  }

  static void rank(Group group, Cells rank) {
    int self = MpiComm.worldRank();
    rank.set(group.containsWorldRank(self) ? group.rankOfWorldRank(self) : MPI_UNDEFINED);
  }

  static void compare(Group first, Group second, Cells result) {
    result.set(comparison(first, second));
  }

  static void translate(Group from, int count, Cells ranks, Group to, Cells results) {
    int[] given = ranks.ints(count);
    for (int i = 0; i < count; i++) {
      int rank = given[i];
      results.set(i, rank == MPI_PROC_NULL ? rank : from.translate(rank, to).orElse(MPI_UNDEFINED));
    }
  }

  static void include(Group group, int count, Cells ranks, Cells result) {
    result.set(adopt(group.include(ranks.ints(count))));
  }

  static void exclude(Group group, int count, Cells ranks, Cells result) {
    result.set(adopt(group.exclude(ranks.ints(count))));
  }

  static void includeRanges(Group group, int count, Cells ranges, Cells result) {
    result.set(adopt(group.include(expand(group, count, ranges))));
  }

  static void excludeRanges(Group group, int count, Cells ranges, Cells result) {
    result.set(adopt(group.exclude(expand(group, count, ranges))));
  }

  static void union(Group first, Group second, Cells result) {
    result.set(adopt(first.union(second)));
  }

  static void intersection(Group first, Group second, Cells result) {
    result.set(adopt(first.intersection(second)));
  }

  static void difference(Group first, Group second, Cells result) {
    result.set(adopt(first.difference(second)));
  }

  static void free(Cells group) {
    HANDLES.release(group, 0);
  }

  /**
   * One rank more than the group has is enough for the group to refuse a range that is too long.
   */
  private static int[] expand(Group group, int count, Cells ranges) {
    long[] fields = ranges.longs((long) count * RANGE_FIELDS);
    IntStream.Builder ranks = IntStream.builder();
    for (int i = 0; i < fields.length; i += RANGE_FIELDS) {
      long last = fields[i + 1];
      long stride = fields[i + 2];
      if (stride == 0) {
        throw new MpiError(MPI_ERR_ARG, "the stride of range " + i / RANGE_FIELDS + " is 0");
      }
      LongStream.iterate(
              fields[i], rank -> (last - rank) * Long.signum(stride) >= 0, rank -> rank + stride)
          .limit(group.size() + 1L)
          .forEach(rank -> ranks.add((int) rank));
    }
    return ranks.build().toArray();
  }
}

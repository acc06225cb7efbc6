package io.oriel.engine.rma;

/** Ranks in the order added, so that "all targets" costs only as much as those in use. */
final class RankSet {
  private final boolean[] present;
  private final int[] members;
  private int size;

  RankSet(int ranks) {
    present = new boolean[ranks];
    members = new int[ranks];
  }

  void add(int rank) {
    if (!present[rank]) {
      present[rank] = true;
      members[size++] = rank;
    }
  }

  int size() {
    return size;
  }

  int get(int index) {
    return members[index];
  }

  void clear() {
    while (size > 0) {
      present[members[--size]] = false;
    }
  }
}

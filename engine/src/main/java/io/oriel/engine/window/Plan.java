package io.oriel.engine.window;

import io.oriel.Flavor;
import io.oriel.Group;
import io.oriel.WindowOptions;
import io.oriel.engine.message.Endpoint;
import io.oriel.engine.wire.Note;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** What the ranks have told each other about a window that they are creating. */
final class Plan {
  /**
   * One rank's part.
   *
   * @param registrable whether a NIC may be given its memory
   * @param reaching the transports by which it reaches all the others
   */
  record Member(
      int id,
      int context,
      long bytes,
      int unit,
      boolean noLocks,
      boolean accumulatesOnTarget,
      boolean noncontiguous,
      boolean registrable,
      List<String> reaching) {
    void write(Note.Writer note) {
      note.number(id).number(context).number(bytes).number(unit);
      note.flag(noLocks).flag(accumulatesOnTarget).flag(noncontiguous).flag(registrable);
      reaching.forEach(note::text);
    }

    static Member read(Note.Reader note) {
      return new Member(
          note.integer(),
          note.integer(),
          note.number(),
          note.integer(),
          note.flag(),
          note.flag(),
          note.flag(),
          note.flag(),
          note.remainingTexts());
    }
  }

  private final Flavor flavor;
  private final Group group;
  private final int rank;
  private final MemorySegment given;
  private final Hints hints;
  private final List<Member> members;

  Plan(Flavor flavor, Endpoint ranks, MemorySegment given, Hints requested, List<Member> members) {
    this.flavor = flavor;
    this.group = ranks.group();
    this.rank = ranks.rank();
    this.given = given;
    this.members = members;
    boolean noncontiguous = flavor == Flavor.SHARED && all(Member::noncontiguous);
    this.hints =
        requested
            .with(Hints.NONCONTIGUOUS, noncontiguous)
            .with(WindowOptions.ACCUMULATE_ON_TARGET, !all(member -> !member.accumulatesOnTarget));
  }

  Flavor flavor() {
    return flavor;
  }

  Group group() {
    return group;
  }

  int rank() {
    return rank;
  }

  int size() {
    return members.size();
  }

  /** The caller's memory, in a created window. */
  MemorySegment given() {
    return given;
  }

  /** Those in force. */
  Hints hints() {
    return hints;
  }

  long bytes(int member) {
    return members.get(member).bytes;
  }

  boolean all(Predicate<Member> holds) {
    return members.stream().allMatch(holds);
  }

  int[] each(ToIntFunction<Member> field) {
    return members.stream().mapToInt(field).toArray();
  }

  Bounds bounds() {
    long[] sizes = members.stream().mapToLong(Member::bytes).toArray();
    return new Bounds(sizes, each(Member::unit), flavor == Flavor.DYNAMIC);
  }

  boolean[] noLocks() {
    boolean[] noLocks = new boolean[size()];
    for (int member = 0; member < noLocks.length; member++) {
      noLocks[member] = members.get(member).noLocks;
    }
    return noLocks;
  }
}

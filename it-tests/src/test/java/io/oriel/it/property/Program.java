package io.oriel.it.property;

import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;

import io.oriel.Element;
import io.oriel.Op;
import io.oriel.it.contract.OpModel;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A random legal RMA program, with the outcome of running it one step after another.
 *
 * <p>It is a series of phases, each of one kind of epoch. Within a phase, every byte has a single
 * use: it is put once, or only read, or accumulated to in order by one origin, or accumulated to by
 * any origins with one commutative operation. Wishes that would break this are dropped.
 */
final class Program {
  static final int WINDOW_BYTES = 512;

  enum Sync {
    FENCE,
    POST_START,
    EXCLUSIVE_LOCKS,
    SHARED_LOCKS,
    LOCK_ALL
  }

  enum Kind {
    PUT,
    GET,
    COMMUTING,
    ORDERED,
    ORDERED_FETCH
  }

  /** The dice settle everything else: offset, operation, data and the form of the call. */
  record Wish(Kind kind, int origin, int target, Element element, ModelType type, long dice) {}

  record Plan(Sync sync, List<Wish> wishes) {}

  /** A wish as granted. The source and the old contents are packed. */
  record Step(
      Wish wish,
      int origin,
      int target,
      long offset,
      Op op,
      MemorySegment source,
      MemorySegment old) {}

  /** A phase, and every rank's memory after it. */
  record Phase(Sync sync, List<Step> steps, List<MemorySegment> after) {}

  private static final List<Op> COMMUTING_OPS = List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX, Op.BXOR);

  private Program() {}

  static MemorySegment initial(int rank) {
    return noise(rank, WINDOW_BYTES);
  }

  static List<Phase> compile(int ranks, List<Plan> plans) {
    List<MemorySegment> memories = IntStream.range(0, ranks).mapToObj(Program::initial).toList();
    List<Phase> phases = new ArrayList<>();
    for (Plan plan : plans) {
      String[][] uses = new String[ranks][WINDOW_BYTES];
      List<Step> steps = new ArrayList<>();
      for (Wish wish : plan.wishes) {
        int target = wish.target % ranks;
        grant(wish, wish.origin % ranks, target, uses[target], memories.get(target))
            .ifPresent(steps::add);
      }
      phases.add(
          new Phase(
              plan.sync, steps, memories.stream().map(memory -> nativeCopy(memory)).toList()));
    }
    return phases;
  }

  private static Optional<Step> grant(
      Wish wish, int origin, int target, String[] uses, MemorySegment memory) {
    SplittableRandom dice = new SplittableRandom(wish.dice);
    ModelType type = wish.type;
    long least = Math.max(0, -type.firstByte());
    long most = WINDOW_BYTES - Math.max(0, type.endByte());
    if (least > most || (wish.kind != Kind.GET && type.overlaps())) {
      return Optional.empty();
    }
    Op op = operation(wish, dice);
    String use =
        switch (wish.kind) {
          case PUT -> "put";
          case GET -> "get";
          case COMMUTING -> op + " " + wish.element;
          case ORDERED, ORDERED_FETCH -> origin + " " + wish.element;
        };
    // Each use starts looking at its own place, so that steps that may overlap often do.
    long start = Math.floorMod(use.hashCode(), 8) * 64L;
    for (int attempt = 0; attempt < 8; attempt++) {
      long offset = Math.clamp(start + 8L * dice.nextInt(2 + 8 * attempt), least, most);
      if (isFree(wish, uses, offset, use)) {
        type.bytes().forEach(at -> uses[(int) (offset + at)] = use);
        MemorySegment source =
            OpModel.samples(wish.element, type.bytes().size() / wish.element.bytes(), dice);
        MemorySegment old = type.pack(memory, offset);
        MemorySegment updated = nativeCopy(old);
        OpModel.apply(wish.element, op, updated, source);
        type.unpack(updated, memory, offset);
        return Optional.of(new Step(wish, origin, target, offset, op, source, old));
      }
    }
    return Optional.empty();
  }

  private static boolean isFree(Wish wish, String[] uses, long offset, String use) {
    return wish.type.bytes().stream()
        .map(at -> uses[(int) (offset + at)])
        .allMatch(earlier -> earlier == null || (wish.kind != Kind.PUT && earlier.equals(use)));
  }

  private static Op operation(Wish wish, SplittableRandom dice) {
    List<Op> choices =
        switch (wish.kind) {
          case PUT -> List.of(Op.REPLACE);
          case GET -> List.of(Op.NO_OP);
          case COMMUTING -> COMMUTING_OPS;
          case ORDERED, ORDERED_FETCH ->
              Stream.of(Op.values())
                  .filter(op -> OpModel.defines(wish.element, op))
                  .filter(op -> op != Op.NO_OP || wish.kind == Kind.ORDERED_FETCH)
                  .toList();
        };
    return choices.get(dice.nextInt(choices.size()));
  }
}

package io.oriel.it.property;

import static io.oriel.Assertion.NOPRECEDE;
import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Buffer;
import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.Epoch;
import io.oriel.LockMode;
import io.oriel.Request;
import io.oriel.Window;
import io.oriel.it.contract.Fabric;
import io.oriel.it.property.Program.Kind;
import io.oriel.it.property.Program.Phase;
import io.oriel.it.property.Program.Plan;
import io.oriel.it.property.Program.Step;
import io.oriel.it.property.Program.Sync;
import io.oriel.it.property.Program.Wish;
import io.oriel.it.simulated.SimulatedNetwork;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/**
 * Random legal programs must end as their sequential model does. Failures are not shrunk: one that
 * depends on timing would shrink by luck, and a hang would cost a time-out at each step.
 */
class ProgramPropertyTest {
  @Provide
  Arbitrary<List<Plan>> plans() {
    Arbitrary<Integer> rank = Arbitraries.integers().between(0, 11);
    Arbitrary<Wish> wish =
        Arbitraries.oneOf(
            Stream.of(
                    Element.BYTE,
                    Element.UNSIGNED_SHORT,
                    Element.INT,
                    Element.LONG,
                    Element.UNSIGNED_LONG)
                .map(
                    element ->
                        Combinators.combine(
                                Arbitraries.of(Kind.class),
                                rank,
                                rank,
                                types(element),
                                Arbitraries.longs())
                            .as(
                                (kind, origin, target, type, dice) ->
                                    new Wish(kind, origin, target, element, type, dice)))
                .toList());
    return Combinators.combine(Arbitraries.of(Sync.class), wish.list().ofMinSize(10).ofMaxSize(40))
        .as(Plan::new)
        .list()
        .ofMinSize(3)
        .ofMaxSize(8);
  }

  private static Arbitrary<ModelType> types(Element element) {
    return Arbitraries.oneOf(
        List.of(
            Arbitraries.just(ModelType.of(element)),
            ModelType.nested(Arbitraries.just(element), element.bytes(), 1),
            ModelType.nested(Arbitraries.just(element), element.bytes(), 2)));
  }

  @Property(seed = "11", tries = 40, shrinking = ShrinkingMode.OFF)
  void onLocal(@ForAll @IntRange(min = 1, max = 4) int ranks, @ForAll("plans") List<Plan> plans) {
    check("local", ranks, plans);
  }

  @Property(seed = "12", tries = 60, shrinking = ShrinkingMode.OFF)
  void onSimulatedMessages(
      @ForAll @IntRange(min = 2, max = 4) int ranks, @ForAll("plans") List<Plan> plans) {
    check(SimulatedNetwork.MESSAGES, ranks, plans);
  }

  @Property(seed = "13", tries = 60, shrinking = ShrinkingMode.OFF)
  void onSimulatedMemory(
      @ForAll @IntRange(min = 1, max = 4) int ranks, @ForAll("plans") List<Plan> plans) {
    check(SimulatedNetwork.MEMORY, ranks, plans);
  }

  private static void check(String transport, int ranks, List<Plan> plans) {
    List<Phase> phases = Program.compile(ranks, plans);
    assertThat(phases).anyMatch(phase -> !phase.steps().isEmpty());
    // Every program gets weather of its own.
    Fabric.of(transport)
        .varied(plans.getFirst().wishes().getFirst().dice())
        .onWindow(
            ranks,
            Program.WINDOW_BYTES,
            (world, window) -> {
              window.local().copyFrom(Program.initial(world.rank()));
              for (Phase phase : phases) {
                List<Runnable> checks = new ArrayList<>();
                run(world, window, phase, step -> checks.add(issue(window, step, phase.sync())));
                checks.forEach(Runnable::run);
                assertBytes(
                    window.local(),
                    phase.after().get(world.rank()),
                    "rank %d after phase %d".formatted(world.rank(), phases.indexOf(phase)));
              }
            });
  }

  /** Runs this rank's steps with only the synchronisation that the kind of epoch needs. */
  private static void run(Communicator world, Window window, Phase phase, Consumer<Step> issue) {
    int me = world.rank();
    List<Step> mine = phase.steps().stream().filter(step -> step.origin() == me).toList();
    int[] targets = mine.stream().mapToInt(Step::target).distinct().sorted().toArray();
    switch (phase.sync()) {
      case FENCE -> {
        window.fence(NOPRECEDE);
        mine.forEach(issue);
        window.fence();
      }
      case POST_START -> {
        IntStream origins =
            phase.steps().stream().filter(step -> step.target() == me).mapToInt(Step::origin);
        window.post(world.group().include(origins.distinct().toArray()));
        try (Epoch _ = window.start(world.group().include(targets))) {
          mine.forEach(issue);
        }
        window.await();
      }
      case EXCLUSIVE_LOCKS, SHARED_LOCKS, LOCK_ALL -> {
        window.sync();
        world.barrier();
        if (phase.sync() == Sync.LOCK_ALL) {
          try (Epoch _ = window.lockAll()) {
            mine.forEach(issue);
          }
        } else {
          LockMode mode = phase.sync() == Sync.SHARED_LOCKS ? SHARED : EXCLUSIVE;
          IntStream.of(targets).forEach(target -> window.lock(target, mode));
          mine.forEach(issue);
          IntStream.of(targets).forEach(window::unlock);
        }
        world.barrier();
        window.sync();
      }
    }
  }

  /** Makes the step's call, and returns a check of its result for when the epoch has ended. */
  private static Runnable issue(Window window, Step step, Sync sync) {
    Wish wish = step.wish();
    Datatype type = wish.type().type();
    SplittableRandom dice = new SplittableRandom(~wish.dice());
    ModelType packed =
        ModelType.of(wish.element()).contiguous(type.size() / wish.element().bytes());
    ModelType local = wish.type().overlaps() || dice.nextBoolean() ? packed : wish.type();
    long base = -local.firstByte();
    Buffer source = new Buffer(zeros(base + local.endByte()), base, 1, local.type());
    Buffer result = new Buffer(nativeCopy(source.memory()), base, 1, local.type());
    MemorySegment expected = nativeCopy(result.memory());
    local.unpack(step.source(), source.memory(), base);
    if (wish.kind() == Kind.GET || wish.kind() == Kind.ORDERED_FETCH) {
      local.unpack(step.old(), expected, base);
    }
    Runnable check = () -> assertBytes(result.memory(), expected, "the result of " + step);

    int target = step.target();
    long at = step.offset();
    boolean passive = sync != Sync.FENCE && sync != Sync.POST_START;
    if (passive && dice.nextInt(4) == 0) {
      Request request =
          switch (wish.kind()) {
            case PUT -> window.rput(target, at, 1, type, source);
            case GET -> window.rget(target, at, 1, type, result);
            case COMMUTING, ORDERED -> window.raccumulate(target, at, step.op(), 1, type, source);
            case ORDERED_FETCH ->
                window.rgetAccumulate(target, at, step.op(), 1, type, source, result);
          };
      request.await();
      check.run();
      return check;
    }
    switch (wish.kind()) {
      case PUT -> window.put(target, at, 1, type, source);
      case GET -> window.get(target, at, 1, type, result);
      case COMMUTING, ORDERED -> window.accumulate(target, at, step.op(), 1, type, source);
      case ORDERED_FETCH -> window.getAccumulate(target, at, step.op(), 1, type, source, result);
    }
    source.memory().fill((byte) 0x55);
    if (passive && dice.nextInt(6) == 0) {
      window.flushLocal(target);
      check.run();
    }
    return check;
  }
}

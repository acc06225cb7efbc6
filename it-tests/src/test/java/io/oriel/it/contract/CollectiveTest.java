package io.oriel.it.contract;

import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.Messaging.ANY_TAG;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** Collectives, on communicators of awkward sizes and with every root. */
class CollectiveTest {
  private static final long[] PART_SIZES = {0, 5, 17_000};

  @Contract
  void everySizeAndRoot(Fabric fabric) {
    for (int ranks : Checks.SMALL ? new int[] {1, 2, 5} : new int[] {1, 2, 3, 5, 8}) {
      AtomicInteger arrived = new AtomicInteger();
      fabric.run(
          ranks,
          world -> {
            Request wildcard = world.irecv(ANY_SOURCE, ANY_TAG, longs(0));
            for (int root = 0; root < ranks; root++) {
              Thread.sleep(root == world.rank() ? 5 : 0);
              arrived.incrementAndGet();
              world.barrier();
              assertThat(arrived.get()).isGreaterThanOrEqualTo((root + 1) * ranks);
              for (long part : PART_SIZES) {
                rooted(world, root, part);
              }
            }
            for (long part : PART_SIZES) {
              unrooted(world, part);
            }
            assertThat(wildcard.test())
                .as("a user's receive took a collective's message")
                .isFalse();
            world.send(world.rank(), 0, longs(1));
            wildcard.await();
          });
    }
  }

  private static void rooted(Communicator world, int root, long part) {
    boolean isRoot = world.rank() == root;
    MemorySegment all = noise(root, part * world.size());
    MemorySegment mine = all.asSlice(part * world.rank(), part).asReadOnly();

    MemorySegment copy = isRoot ? nativeCopy(all) : zeros(all.byteSize());
    world.broadcast(root, copy);
    assertBytes(copy, all, "broadcast from " + root);

    MemorySegment gathered = zeros(isRoot ? all.byteSize() : 0);
    world.gather(root, mine, gathered);
    assertBytes(gathered, isRoot ? all : zeros(0), "gather to " + root);

    MemorySegment scattered = zeros(part);
    world.scatter(root, isRoot ? all : MemorySegment.NULL, scattered);
    assertBytes(scattered, mine, "scatter from " + root);

    MemorySegment input = noise(world.rank(), 4 * part);
    MemorySegment sums = root % 2 == 0 ? input : zeros(isRoot ? 4 * part : 0);
    world.reduce(root, Op.SUM, Datatype.INT, input, sums);
    if (isRoot) {
      assertBytes(
          sums, reduction(world, Element.INT, Op.SUM, rank -> noise(rank, 4 * part)), "reduce");
    } else {
      assertBytes(input, noise(world.rank(), 4 * part), "the input of reduce");
    }
  }

  private static void unrooted(Communicator world, long part) {
    long whole = part * world.size();
    MemorySegment gathered = zeros(whole);
    world.allGather(noise(1, whole).asSlice(part * world.rank(), part), gathered);
    assertBytes(gathered, noise(1, whole), "allGather");

    MemorySegment expected = zeros(whole);
    for (int rank = 0; rank < world.size(); rank++) {
      MemorySegment.copy(noise(rank, whole), part * world.rank(), expected, part * rank, part);
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment input = arena.allocate(whole).copyFrom(noise(world.rank(), whole));
      world.allToAll(input, gathered);
      assertBytes(gathered, expected, "allToAll");
      world.allToAll(input, input);
      assertBytes(input, expected, "allToAll in place");
    }

    MemorySegment values = noise(world.rank(), 8 * part);
    world.allReduce(Op.BXOR, Datatype.LONG, values, values);
    assertBytes(
        values,
        reduction(world, Element.LONG, Op.BXOR, rank -> noise(rank, 8 * part)),
        "allReduce");

    assertThat(world.allReduce(Op.MAX, (long) world.rank())).isEqualTo(world.size() - 1L);
    // The order of these additions changes the last bits.
    double sum = world.allReduce(Op.SUM, Math.pow(-7.3, world.rank()) / 3);
    MemorySegment sums = zeros(8L * world.size());
    world.allGather(longs(Double.doubleToRawLongBits(sum)), sums);
    assertThat(longsOf(sums)).containsOnly(Double.doubleToRawLongBits(sum));
  }

  @Contract
  void everyOperationReducesAsTheModelDoes(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (Element element : Element.values()) {
            IntFunction<MemorySegment> input =
                rank -> OpModel.samples(element, 33, new SplittableRandom(rank));
            MemorySegment result = zeros(33L * element.bytes());
            for (Op op : Op.values()) {
              Runnable reduce =
                  () ->
                      world.allReduce(op, OpModel.type(element), input.apply(world.rank()), result);
              if (op == Op.REPLACE || op == Op.NO_OP || !OpModel.defines(element, op)) {
                refused(ErrorClass.OP, reduce, "allReduce", op);
              } else {
                reduce.run();
                assertBytes(result, reduction(world, element, op, input), op + " on " + element);
              }
            }
          }
        });
  }

  @Contract
  void wrongArgumentsAreRefused(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          MemorySegment one = longs(1);
          refused(ErrorClass.ROOT, () -> world.broadcast(7, one), "broadcast", 7);
          refused(
              ErrorClass.ROOT,
              () -> world.reduce(-1, Op.SUM, Datatype.LONG, one, one),
              "reduce",
              -1);
          refused(ErrorClass.ROOT, () -> world.gather(2, one, zeros(16)), "gather", 2);
          refused(ErrorClass.ROOT, () -> world.scatter(2, zeros(16), one), "scatter", 2);
          refused(ErrorClass.BUFFER, () -> world.allGather(one, zeros(15)), "allGather", 15, 16);
          refused(ErrorClass.BUFFER, () -> world.allGather(one, zeros(16).asReadOnly()));
          refused(ErrorClass.BUFFER, () -> world.allReduce(Op.SUM, Datatype.INT, one, zeros(4)));
          refused(
              ErrorClass.COUNT, () -> world.allReduce(Op.SUM, Datatype.INT, zeros(7), zeros(7)), 7);
          refused(ErrorClass.COUNT, () -> world.allToAll(zeros(7), zeros(7)), "allToAll", 7);
          refused(
              ErrorClass.TYPE,
              () -> world.allReduce(Op.SUM, Datatype.INT.vector(2, 1, 2), zeros(24), zeros(24)));
          assertThat(world.allReduce(Op.SUM, 1L)).isEqualTo(2);
        });
  }

  private static MemorySegment reduction(
      Communicator world, Element element, Op op, IntFunction<MemorySegment> input) {
    MemorySegment result = input.apply(0);
    for (int rank = 1; rank < world.size(); rank++) {
      OpModel.apply(element, op, result, input.apply(rank));
    }
    return result;
  }
}

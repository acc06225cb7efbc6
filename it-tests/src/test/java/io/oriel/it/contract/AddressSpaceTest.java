package io.oriel.it.contract;

import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.previous;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Buffer;
import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.Request;
import io.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Memory as a C program gives it: addresses in one segment that spans the address space, whose
 * bytes are overwritten and freed as soon as the contract allows.
 */
class AddressSpaceTest {
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final long LARGEST = scaled(3 << 20, 200_000);
  private static final long[] SIZES = {8, 1000, 40_000, LARGEST};

  /** As from malloc. */
  private record Block(Arena arena, long at, long bytes) implements AutoCloseable {
    @SuppressWarnings("MustBeClosedChecker") // The block closes it.
    static Block of(MemorySegment content) {
      Arena arena = Arena.ofConfined();
      long at = arena.allocate(content.byteSize(), 16).copyFrom(content).address();
      return new Block(arena, at, content.byteSize());
    }

    MemorySegment slice() {
      return ALL.asSlice(at, bytes);
    }

    Buffer buffer() {
      return new Buffer(ALL, at, bytes, Datatype.BYTE);
    }

    @Override
    public void close() {
      slice().fill((byte) 0x5a);
      arena.close();
    }
  }

  @Contract
  void sourcesAreFreeOnReturn(Fabric fabric) {
    fabric.onWindow(
        2,
        3 * LARGEST,
        (world, window) -> {
          window.lockAll();
          for (long bytes : SIZES) {
            MemorySegment data = noise(bytes, bytes);
            try (Block source = Block.of(data)) {
              window.put(next(world), 0, ALL, source.at, bytes);
            }
            try (Block source = Block.of(data)) {
              // As with MPI_BOTTOM, the type holds the address.
              Datatype absolute =
                  Datatype.struct(new Datatype.Field(source.at, bytes, Datatype.BYTE));
              window.put(next(world), bytes, bytes, Datatype.BYTE, new Buffer(ALL, 0, 1, absolute));
            }
            try (Block source = Block.of(data)) {
              window.accumulate(
                  next(world), 2 * bytes, Op.REPLACE, Datatype.INT, ALL, source.at, bytes);
            }
            window.flushAll();
            try (Block result = Block.of(zeros(3 * bytes))) {
              window.get(next(world), 0, ALL, result.at, 3 * bytes);
              window.flushLocalAll();
              for (int part = 0; part < 3; part++) {
                assertBytes(result.slice().asSlice(part * bytes, bytes), data, "part " + part);
              }
            }
          }
          window.unlockAll();
        });
  }

  @Contract
  void getAccumulateUsesTwoPartsOfOneSegment(Fabric fabric) {
    long bytes = scaled(40_000, 2000);
    fabric.onWindow(
        2,
        2 * bytes,
        (world, window) -> {
          window.lockAll();
          for (Datatype type : List.of(Datatype.INT, Datatype.LONG, Datatype.INT.resized(0, 8))) {
            Element element = type.map().element();
            MemorySegment expected = noise(1, bytes);
            window.accumulate(next(world), 0, Op.REPLACE, type, expected);
            try (Block both = Block.of(noise(2, 2 * bytes))) {
              MemorySegment source = both.slice().asSlice(0, bytes);
              MemorySegment result = both.slice().asSlice(bytes);
              long to = both.at + bytes;
              window.getAccumulate(next(world), 0, Op.SUM, type, ALL, both.at, ALL, to, bytes);
              source.fill((byte) 0);
              window.flushLocalAll();
              assertBytes(result, expected, "the old " + type);
              OpModel.apply(element, Op.SUM, expected, noise(2, 2 * bytes));
              window.getAccumulate(next(world), 0, Op.NO_OP, type, ALL, to, ALL, to, bytes);
              window.flushLocalAll();
              assertBytes(result, expected, "the new " + type);
            }
            window.flushAll();
          }
          window.unlockAll();
        });
  }

  @Contract
  void onlyThePartsInUseMustBeDisjointAndInRange(Fabric fabric) {
    fabric.onWindow(
        1,
        16,
        (_, window) -> {
          window.lockAll();
          Datatype type = Datatype.LONG;
          try (Block block = Block.of(longs(1, 2, 3, 4))) {
            long at = block.at;
            refused(
                ErrorClass.BUFFER,
                () -> window.getAccumulate(0, 0, Op.SUM, type, ALL, at, ALL, at + 15, 16),
                "overlap");
            refused(
                ErrorClass.BUFFER,
                () -> window.getAccumulate(0, 0, Op.SUM, type, block.slice(), 8, ALL, at, 16),
                "overlap");
            Buffer source = new Buffer(ALL, at, 2, type);
            refused(
                ErrorClass.BUFFER,
                () ->
                    window.getAccumulate(
                        0, 0, Op.SUM, 2, type, source, new Buffer(ALL, at + 8, 2, type)),
                "overlap");
            window.getAccumulate(0, 0, Op.SUM, 2, type, source, new Buffer(ALL, at + 16, 2, type));
            window.flushAll();
            assertThat(longsOf(block.slice())).containsExactly(1, 2, 0, 0);
          }
          MemorySegment heap = longs(9, 9, 3, 4);
          refused(
              ErrorClass.BUFFER,
              () -> window.getAccumulate(0, 0, Op.SUM, type, heap.asSlice(8), 0, heap, 16, 16),
              "overlap");
          refused(
              ErrorClass.BUFFER,
              () -> window.getAccumulate(0, 0, Op.SUM, type, heap, 0, heap, 24, 16),
              24);
          refused(
              ErrorClass.BUFFER,
              () -> window.getAccumulate(0, 0, Op.NO_OP, type, heap, 0, heap, -8, 8),
              -8);
          refused(
              ErrorClass.COUNT,
              () -> window.getAccumulate(0, 0, Op.SUM, type, heap, 0, heap, 16, 12),
              12);
          window.getAccumulate(0, 0, Op.SUM, type, heap, 16, heap, 0, 16);
          window.flushAll();
          assertThat(longsOf(heap)).containsExactly(1, 2, 3, 4);
          assertThat(longsOf(window.local())).containsExactly(4, 6);
          window.unlockAll();
        });
  }

  @Contract
  void messagesLeaveNothingBehind(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (long bytes : SIZES) {
            try (Block result = Block.of(zeros(bytes))) {
              Request receive = world.irecv(previous(world), 0, result.buffer());
              try (Block source = Block.of(noise(1, bytes))) {
                world.send(next(world), 0, source.buffer());
              }
              receive.await();
              assertBytes(result.slice(), noise(1, bytes), "after send");
              receive = world.irecv(previous(world), 0, result.buffer());
              try (Block source = Block.of(noise(2, bytes))) {
                world.isend(next(world), 0, source.buffer()).await();
              }
              receive.await();
              assertBytes(result.slice(), noise(2, bytes), "after isend");
              world.allReduce(Op.BXOR, Datatype.LONG, result.slice(), result.slice());
              assertBytes(result.slice(), zeros(bytes), "after allReduce");
            }
          }
        });
  }

  @Contract
  void aWindowsMemoryIsFreeAfterFreeOrDetach(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window dynamic = fabric.dynamic(world);
          for (long bytes : SIZES) {
            MemorySegment fetched = zeros(bytes);
            try (Block memory = Block.of(noise(1, bytes))) {
              Window window = fabric.create(world, memory.slice());
              fetch(world, window, 0, fetched);
              window.free();
            }
            assertBytes(fetched, noise(1, bytes), "from a created window");
            try (Block memory = Block.of(noise(2, bytes))) {
              assertThat(dynamic.attach(memory.slice())).isEqualTo(memory.at);
              MemorySegment addresses = longs(0, 0);
              world.allGather(longs(memory.at), addresses);
              fetch(world, dynamic, longsOf(addresses)[next(world)], fetched);
              settle(world, dynamic);
              dynamic.detach(memory.slice());
            }
            assertBytes(fetched, noise(2, bytes), "from an attached region");
          }
          dynamic.free();
        });
  }

  private static void fetch(Communicator world, Window window, long offset, MemorySegment result) {
    window.lockAll();
    window.get(next(world), offset, result);
    window.unlockAll();
  }
}

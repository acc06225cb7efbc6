package io.oriel.bindings;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Op;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** The collective calls, with derived types and MPI_IN_PLACE. */
final class Collectives {
  private static final long IN_PLACE = 1;

  private Collectives() {}

  static void barrier(MpiComm comm) {
    comm.get().barrier();
  }

  static void broadcast(long buffer, long count, MpiType type, int root, MpiComm comm) {
    Packed data = new Packed(type.at(buffer, count));
    if (comm.get().rank() == root) {
      comm.get().broadcast(root, data.load());
    } else {
      comm.get().broadcast(root, data.bytes);
      data.store();
    }
  }

  static void reduce(long in, long out, long count, MpiType type, Op op, int root, MpiComm comm) {
    Packed result = comm.get().rank() == root ? new Packed(type.at(out, count)) : Packed.NONE;
    MemorySegment input =
        in == IN_PLACE && comm.get().rank() == root ? result.load() : load(in, count, type);
    comm.get().reduce(root, op, element(type), input, result.bytes);
    result.store();
  }

  static void allReduce(long in, long out, long count, MpiType type, Op op, MpiComm comm) {
    Packed result = new Packed(type.at(out, count));
    MemorySegment input = in == IN_PLACE ? result.load() : load(in, count, type);
    comm.get().allReduce(op, element(type), input, result.bytes);
    result.store();
  }

  static void gather(
      long in,
      long inCount,
      MpiType inType,
      long out,
      long count,
      MpiType type,
      int root,
      MpiComm comm) {
    boolean isRoot = comm.get().rank() == root;
    Packed result = isRoot ? parts(out, count, type, comm) : Packed.NONE;
    MemorySegment input =
        in == IN_PLACE && isRoot ? ownPart(result, comm) : load(in, inCount, inType);
    comm.get().gather(root, input, result.bytes);
    result.store();
  }

  static void allGather(
      long in, long inCount, MpiType inType, long out, long count, MpiType type, MpiComm comm) {
    Packed result = parts(out, count, type, comm);
    MemorySegment input = in == IN_PLACE ? ownPart(result, comm) : load(in, inCount, inType);
    comm.get().allGather(input, result.bytes);
    result.store();
  }

  static void scatter(
      long in,
      long inCount,
      MpiType inType,
      long out,
      long count,
      MpiType type,
      int root,
      MpiComm comm) {
    boolean isRoot = comm.get().rank() == root;
    Packed input = isRoot ? parts(in, inCount, inType, comm) : Packed.NONE;
    Packed result =
        new Packed(
            out == IN_PLACE && isRoot
                ? Buffer.of(Packed.scratch(inType.bytes(inCount)))
                : type.at(out, count));
    comm.get().scatter(root, input.load(), result.bytes);
    result.store();
  }

  static void allToAll(
      long in, long inCount, MpiType inType, long out, long count, MpiType type, MpiComm comm) {
    Packed result = parts(out, count, type, comm);
    Packed input = in == IN_PLACE ? result : parts(in, inCount, inType, comm);
    comm.get().allToAll(input.load(), result.bytes);
    result.store();
  }

  private static MemorySegment load(long address, long count, MpiType type) {
    return new Packed(type.at(address, count)).load();
  }

  /** A buffer with so many copies for each rank. */
  private static Packed parts(long address, long count, MpiType type, MpiComm comm) {
    return new Packed(type.at(address, Math.multiplyExact(count, comm.get().size())));
  }

  private static MemorySegment ownPart(Packed parts, MpiComm comm) {
    long size = parts.bytes.byteSize() / comm.get().size();
    return Packed.scratch(size).copyFrom(parts.load().asSlice(comm.get().rank() * size, size));
  }

  /** A type that mixes elements goes on as it is, for the engine to refuse. */
  private static Datatype element(MpiType type) {
    return Objects.requireNonNullElse(type.element, type.datatype());
  }
}

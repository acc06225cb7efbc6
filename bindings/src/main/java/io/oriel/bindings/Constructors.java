package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_ORDER_C;
import static io.oriel.bindings.Abi.MPI_ORDER_FORTRAN;

import io.oriel.Datatype;
import java.util.stream.LongStream;

/** The calls that make a datatype. */
final class Constructors {
  private Constructors() {}

  static void contiguous(long count, MpiType old, Cells result) {
    derive(old, old.datatype().contiguous(count), result);
  }

  static void vector(long count, long blockLength, long stride, MpiType old, Cells result) {
    derive(old, old.datatype().vector(count, blockLength, stride), result);
  }

  static void byteVector(long count, long blockLength, long stride, MpiType old, Cells result) {
    derive(old, old.datatype().byteVector(count, blockLength, stride), result);
  }

  static void indexed(long count, Cells lengths, Cells starts, MpiType old, Cells result) {
    derive(old, old.datatype().indexed(lengths.longs(count), starts.longs(count)), result);
  }

  static void byteIndexed(long count, Cells lengths, Cells starts, MpiType old, Cells result) {
    derive(old, old.datatype().byteIndexed(lengths.longs(count), starts.longs(count)), result);
  }

  static void indexedBlocks(long count, long length, Cells starts, MpiType old, Cells result) {
    long[] displacements = starts.longs(count);
    derive(old, old.datatype().indexed(repeat(length, count), displacements), result);
  }

  static void byteIndexedBlocks(long count, long length, Cells starts, MpiType old, Cells result) {
    long[] offsets = starts.longs(count);
    derive(old, old.datatype().byteIndexed(repeat(length, count), offsets), result);
  }

  static void struct(long count, Cells lengths, Cells offsets, Cells types, Cells result) {
    long[] handles = types.longs(count);
    Datatype.Field[] fields = new Datatype.Field[handles.length];
    Datatype element = null;
    long size = 0;
    for (int i = 0; i < fields.length; i++) {
      MpiType member = MpiType.HANDLES.get(handles[i]);
      fields[i] = new Datatype.Field(offsets.get(i), lengths.get(i), member.datatype());
      size += lengths.get(i) * member.size;
      element = lengths.get(i) * member.size > 0 ? member.element : element;
    }
    Datatype struct = Datatype.struct(fields);
    boolean mixed = struct.map().element() == null;
    result.set(MpiType.HANDLES.add(new MpiType(struct, mixed ? null : element, size)));
  }

  static void subarray(
      int axes, Cells sizes, Cells subsizes, Cells starts, int order, MpiType old, Cells result) {
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN) {
      throw new MpiError(
          MPI_ERR_ARG, "the order is " + order + ", not MPI_ORDER_C or MPI_ORDER_FORTRAN");
    }
    Datatype box =
        old.datatype()
            .subarray(
                slowestFirst(sizes, axes, order),
                slowestFirst(subsizes, axes, order),
                slowestFirst(starts, axes, order));
    derive(old, box, result);
  }

  static void resized(MpiType old, long lowerBound, long extent, Cells result) {
    derive(old, old.datatype().resized(lowerBound, extent), result);
  }

  static void dup(MpiType old, Cells result) {
    MpiType copy = new MpiType(old.datatype(), old.element, old.size);
    if (old.isCommitted()) {
      copy.commit();
    }
    result.set(MpiType.HANDLES.add(copy));
  }

  private static void derive(MpiType old, Datatype derived, Cells result) {
    long copies = old.size == 0 ? 0 : derived.size() / old.datatype().size();
    result.set(MpiType.HANDLES.add(new MpiType(derived, old.element, copies * old.size)));
  }

  private static long[] repeat(long value, long count) {
    return LongStream.range(0, count).map(_ -> value).toArray();
  }

  private static long[] slowestFirst(Cells values, int axes, int order) {
    return LongStream.range(0, axes)
        .map(axis -> values.get(order == MPI_ORDER_C ? axis : axes - 1 - axis))
        .toArray();
  }
}

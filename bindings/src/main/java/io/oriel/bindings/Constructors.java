package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_ORDER_C;
import static io.oriel.bindings.Abi.MPI_ORDER_FORTRAN;

import io.oriel.Datatype;
import io.oriel.Element;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The calls that make a datatype. */
final class Constructors {
  private Constructors() {}

  static void contiguous(long count, MpiType old, Cells result) {
    derive(old, type -> type.contiguous(count), result);
  }

  static void vector(long count, long blockLength, long stride, MpiType old, Cells result) {
    derive(old, type -> type.vector(count, blockLength, stride), result);
  }

  static void byteVector(long count, long blockLength, long stride, MpiType old, Cells result) {
    derive(old, type -> type.byteVector(count, blockLength, stride), result);
  }

  static void indexed(long count, Cells lengths, Cells starts, MpiType old, Cells result) {
    derive(old, type -> type.indexed(lengths.longs(count), starts.longs(count)), result);
  }

  static void byteIndexed(long count, Cells lengths, Cells starts, MpiType old, Cells result) {
    derive(old, type -> type.byteIndexed(lengths.longs(count), starts.longs(count)), result);
  }

  static void indexedBlocks(long count, long length, Cells starts, MpiType old, Cells result) {
    long[] displacements = starts.longs(count);
    derive(old, type -> type.indexed(repeat(length, count), displacements), result);
  }

  static void byteIndexedBlocks(long count, long length, Cells starts, MpiType old, Cells result) {
    long[] offsets = starts.longs(count);
    derive(old, type -> type.byteIndexed(repeat(length, count), offsets), result);
  }

  static void struct(long count, Cells lengths, Cells offsets, Cells types, Cells result) {
    List<MpiType> members =
        LongStream.of(types.longs(count)).mapToObj(MpiType.HANDLES::get).toList();
    Datatype padded = struct(members.stream().map(each -> each.padded).toList(), lengths, offsets);
    Element only = padded.map().element();
    Datatype element =
        members.stream()
            .map(each -> each.element)
            .filter(each -> each != null && each.map().element() == only)
            .findAny()
            .orElse(null);
    boolean hasPadding = members.stream().anyMatch(MpiType::hasPadding);
    adopt(
        hasPadding
            ? new MpiType(struct(members, lengths, offsets), element, padded)
            : new MpiType(padded, element, null),
        result);
  }

  private static Datatype struct(List<MpiType> members, Cells lengths, Cells offsets) {
    return Datatype.struct(
        IntStream.range(0, members.size())
            .mapToObj(
                i -> new Datatype.Field(offsets.get(i), lengths.get(i), members.get(i).datatype()))
            .toArray(Datatype.Field[]::new));
  }

  static void subarray(
      int axes, Cells sizes, Cells subsizes, Cells starts, int order, MpiType old, Cells result) {
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN) {
      throw new MpiError(
          MPI_ERR_ARG, "the order is " + order + ", not MPI_ORDER_C or MPI_ORDER_FORTRAN");
    }
    UnaryOperator<Datatype> box =
        type ->
            type.subarray(
                slowestFirst(sizes, axes, order),
                slowestFirst(subsizes, axes, order),
                slowestFirst(starts, axes, order));
    derive(old, box, result);
  }

  static void resized(MpiType old, long lowerBound, long extent, Cells result) {
    derive(old, type -> type.resized(lowerBound, extent), result);
  }

  static void dup(MpiType old, Cells result) {
    MpiType copy = derived(old, UnaryOperator.identity());
    if (old.isCommitted()) {
      copy.commit();
    }
    adopt(copy, result);
  }

  private static void derive(MpiType old, UnaryOperator<Datatype> shape, Cells result) {
    adopt(derived(old, shape), result);
  }

  private static MpiType derived(MpiType old, UnaryOperator<Datatype> shape) {
    Datatype padded = old.hasPadding() ? shape.apply(old.padded.datatype()) : null;
    return new MpiType(shape.apply(old.datatype()), old.element, padded);
  }

  private static void adopt(MpiType type, Cells result) {
    result.set(MpiType.HANDLES.add(type));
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

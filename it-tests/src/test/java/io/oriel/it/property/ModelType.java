package io.oriel.it.property;

import static io.oriel.it.contract.Data.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.it.contract.OpModel;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * A datatype beside MPI's definition of it: the offset of every byte, in order, and its bounds.
 *
 * @param marked whether the bounds were set by resizing, as by MPI's bound markers
 * @param alignment that of the widest element
 */
record ModelType(
    String text,
    Datatype type,
    List<Long> bytes,
    long lower,
    long upper,
    boolean marked,
    int alignment) {
  private record Placed(long offset, ModelType part) {}

  static ModelType of(Element element) {
    List<Long> bytes = LongStream.range(0, element.bytes()).boxed().toList();
    return new ModelType(
        element.name(), OpModel.type(element), bytes, 0, element.bytes(), false, element.bytes());
  }

  /** Nested types over the leaves. Offsets and strides in bytes are multiples of the grain. */
  static Arbitrary<ModelType> nested(Arbitrary<Element> leaves, int grain, int depth) {
    Arbitrary<ModelType> leaf = leaves.map(ModelType::of);
    if (depth == 0) {
      return leaf;
    }
    Arbitrary<ModelType> inner = nested(leaves, grain, depth - 1);
    Arbitrary<Long> count = Arbitraries.longs().between(1, 3);
    Arbitrary<Long> step = Arbitraries.longs().between(-4, 8);
    Arbitrary<Long> offset = Arbitraries.longs().between(-8, 24).map(units -> units * grain);
    Arbitrary<List<Long>> lengths =
        Arbitraries.longs().between(0, 3).list().ofSize(3).filter(list -> list.getFirst() > 0);
    return Arbitraries.oneOf(
        List.of(
            inner,
            Combinators.combine(inner, count).as(ModelType::contiguous),
            Combinators.combine(inner, count, count, step).as(ModelType::vector),
            Combinators.combine(inner, count, count, offset).as(ModelType::byteVector),
            Combinators.combine(inner, lengths, step.list().ofSize(3)).as(ModelType::indexed),
            Combinators.combine(inner, lengths, offset.list().ofSize(3)).as(ModelType::byteIndexed),
            Combinators.combine(inner, offset, offset).as(ModelType::resized),
            Combinators.combine(inner, count, count, lengths).as(ModelType::subarray),
            Combinators.combine(inner, offset, count, inner, offset).as(ModelType::struct)));
  }

  long extent() {
    return upper - lower;
  }

  long firstByte() {
    return Collections.min(bytes);
  }

  long endByte() {
    return Collections.max(bytes) + 1;
  }

  /** MPI lets a type be written through only if no two of its entries share a byte. */
  boolean overlaps() {
    return new HashSet<>(bytes).size() < bytes.size();
  }

  /** The selected bytes of memory, packed. */
  MemorySegment pack(MemorySegment memory, long base) {
    MemorySegment packed = zeros(bytes.size());
    for (int i = 0; i < bytes.size(); i++) {
      packed.set(JAVA_BYTE, i, memory.get(JAVA_BYTE, base + bytes.get(i)));
    }
    return packed;
  }

  void unpack(MemorySegment packed, MemorySegment memory, long base) {
    for (int i = 0; i < bytes.size(); i++) {
      memory.set(JAVA_BYTE, base + bytes.get(i), packed.get(JAVA_BYTE, i));
    }
  }

  ModelType contiguous(long count) {
    return join(call("contiguous", count), type.contiguous(count), block(0, count));
  }

  ModelType vector(long count, long length, long stride) {
    return join(
        call("vector", count, length, stride),
        type.vector(count, length, stride),
        blocks(count, length, stride * extent()));
  }

  ModelType byteVector(long count, long length, long stride) {
    return join(
        call("byteVector", count, length, stride),
        type.byteVector(count, length, stride),
        blocks(count, length, stride));
  }

  ModelType indexed(List<Long> lengths, List<Long> places) {
    return join(
        call("indexed", lengths, places),
        type.indexed(array(lengths), array(places)),
        blocks(lengths, places, extent()));
  }

  ModelType byteIndexed(List<Long> lengths, List<Long> places) {
    return join(
        call("byteIndexed", lengths, places),
        type.byteIndexed(array(lengths), array(places)),
        blocks(lengths, places, 1));
  }

  ModelType resized(long bound, long extent) {
    return new ModelType(
        call("resized", bound, extent),
        type.resized(bound, extent),
        bytes,
        bound,
        bound + extent,
        true,
        alignment);
  }

  /** The margins are the rows above, and the columns to the left and right. */
  ModelType subarray(long rows, long columns, List<Long> margins) {
    long height = margins.get(0) + rows;
    long width = margins.get(1) + columns + margins.get(2);
    Datatype box =
        type.subarray(
            new long[] {height, width}, new long[] {rows, columns}, array(margins.subList(0, 2)));
    Stream<Placed> parts =
        LongStream.range(margins.get(0), height)
            .boxed()
            .flatMap(row -> block((row * width + margins.get(1)) * extent(), columns));
    ModelType all = join(call("subarray", rows, columns, margins), box, parts);
    return new ModelType(all.text, box, all.bytes, 0, height * width * extent(), true, alignment);
  }

  ModelType struct(long offset, long count, ModelType second, long secondOffset) {
    ModelType all =
        join(
            call("struct", offset, count, second, secondOffset),
            Datatype.struct(
                new Datatype.Field(offset, count, type),
                new Datatype.Field(secondOffset, 1, second.type)),
            Stream.concat(block(offset, count), second.block(secondOffset, 1)));
    long padding = all.marked ? 0 : Math.floorMod(-all.extent(), all.alignment);
    return new ModelType(
        all.text, all.type, all.bytes, all.lower, all.upper + padding, all.marked, all.alignment);
  }

  @Override
  public String toString() {
    return text;
  }

  private Stream<Placed> block(long offset, long length) {
    return LongStream.range(0, length).mapToObj(i -> new Placed(offset + i * extent(), this));
  }

  private Stream<Placed> blocks(long count, long length, long stride) {
    return LongStream.range(0, count).boxed().flatMap(i -> block(i * stride, length));
  }

  private Stream<Placed> blocks(List<Long> lengths, List<Long> places, long unit) {
    return IntStream.range(0, lengths.size())
        .boxed()
        .flatMap(i -> block(places.get(i) * unit, lengths.get(i)));
  }

  /** If any part has marked bounds, those alone decide the whole's. */
  private static ModelType join(String text, Datatype type, Stream<Placed> placed) {
    List<Placed> parts = placed.toList();
    boolean marked = parts.stream().anyMatch(each -> each.part.marked);
    List<Placed> bounding = parts.stream().filter(each -> each.part.marked == marked).toList();
    return new ModelType(
        text,
        type,
        parts.stream()
            .flatMap(each -> each.part.bytes.stream().map(at -> each.offset + at))
            .toList(),
        bounding.stream().mapToLong(each -> each.offset + each.part.lower).min().orElseThrow(),
        bounding.stream().mapToLong(each -> each.offset + each.part.upper).max().orElseThrow(),
        marked,
        parts.stream().mapToInt(each -> each.part.alignment).max().orElseThrow());
  }

  private String call(String method, Object... arguments) {
    return Stream.of(arguments)
        .map(String::valueOf)
        .collect(Collectors.joining(", ", text + "." + method + "(", ")"));
  }

  private static long[] array(List<Long> values) {
    return values.stream().mapToLong(Long::longValue).toArray();
  }
}

package io.oriel;

import java.lang.foreign.MemoryLayout;
import java.util.stream.LongStream;

/**
 * A pattern of bytes in memory, as an MPI datatype. Immutable; there is nothing to commit or free.
 * Copies of a type follow each other at intervals of its {@link #extent}.
 *
 * <p>A type holds at most {@value TypeMap#MAX_RUNS} runs, where a run is any number of equal blocks
 * at a constant stride. Malformed arguments throw COUNT or TYPE.
 */
public final class Datatype {
  public static final Datatype BOOLEAN = predefined(Element.BOOLEAN);
  public static final Datatype BYTE = predefined(Element.BYTE);
  public static final Datatype SHORT = predefined(Element.SHORT);
  public static final Datatype CHAR = predefined(Element.CHAR);
  public static final Datatype INT = predefined(Element.INT);
  public static final Datatype LONG = predefined(Element.LONG);
  public static final Datatype UNSIGNED_BYTE = predefined(Element.UNSIGNED_BYTE);
  public static final Datatype UNSIGNED_SHORT = predefined(Element.UNSIGNED_SHORT);
  public static final Datatype UNSIGNED_INT = predefined(Element.UNSIGNED_INT);
  public static final Datatype UNSIGNED_LONG = predefined(Element.UNSIGNED_LONG);
  public static final Datatype FLOAT = predefined(Element.FLOAT);
  public static final Datatype DOUBLE = predefined(Element.DOUBLE);
  public static final Datatype LONG_DOUBLE = predefined(Element.LONG_DOUBLE);
  public static final Datatype FLOAT_COMPLEX = predefined(Element.FLOAT_COMPLEX);
  public static final Datatype DOUBLE_COMPLEX = predefined(Element.DOUBLE_COMPLEX);
  public static final Datatype LONG_DOUBLE_COMPLEX = predefined(Element.LONG_DOUBLE_COMPLEX);
  public static final Datatype SHORT_INT = predefined(Element.SHORT_INT);
  public static final Datatype INT_INT = predefined(Element.INT_INT);
  public static final Datatype FLOAT_INT = predefined(Element.FLOAT_INT);
  public static final Datatype LONG_INT = predefined(Element.LONG_INT);
  public static final Datatype DOUBLE_INT = predefined(Element.DOUBLE_INT);
  public static final Datatype LONG_DOUBLE_INT = predefined(Element.LONG_DOUBLE_INT);
  public static final Datatype FLOAT_FLOAT = predefined(Element.FLOAT_FLOAT);
  public static final Datatype DOUBLE_DOUBLE = predefined(Element.DOUBLE_DOUBLE);

  /**
   * A member of a struct.
   *
   * @param offset in bytes
   */
  public record Field(long offset, long count, Datatype type) {}

  private final String name;
  private final TypeMap map;

  private Datatype(String name, TypeMap map) {
    this.name = name;
    this.map = map;
  }

  /** The layout's values, without its padding. Values must be in native order; no unions. */
  public static Datatype of(MemoryLayout layout) {
    return new Datatype(layout.toString(), LayoutTypes.map(layout));
  }

  /**
   * The fields in the order given. Unless one has been resized, the extent is rounded up to the
   * alignment of the widest element, as a C compiler does.
   */
  public static Datatype struct(Field... fields) {
    TypeMapBuilder builder = new TypeMapBuilder();
    for (Field field : fields) {
      builder.add(field.offset, field.count, field.type.map);
    }
    return new Datatype("struct", builder.buildAligned());
  }

  public Datatype contiguous(long count) {
    return derived("contiguous", new TypeMapBuilder().add(0, count, map).build());
  }

  /** Blocks of this type; the stride, between their starts, counts extents and may be negative. */
  public Datatype vector(long count, long blockLength, long stride) {
    return byteVector(count, blockLength, TypeMapBuilder.product(stride, extent()));
  }

  /** As {@link #vector}, with the stride in bytes. */
  public Datatype byteVector(long count, long blockLength, long strideBytes) {
    TypeMap block = new TypeMapBuilder().add(0, blockLength, map).build();
    return derived("vector", new TypeMapBuilder().add(0, count, strideBytes, block).build());
  }

  /** Blocks of this type, in the order given; displacements count extents. */
  public Datatype indexed(long[] blockLengths, long[] displacements) {
    return byteIndexed(
        blockLengths,
        LongStream.of(displacements).map(at -> TypeMapBuilder.product(at, extent())).toArray());
  }

  /** As {@link #indexed}, with displacements in bytes. */
  public Datatype byteIndexed(long[] blockLengths, long[] offsets) {
    if (blockLengths.length != offsets.length) {
      throw new OrielException(
          ErrorClass.TYPE,
          "indexed: %d block lengths, but %d displacements"
              .formatted(blockLengths.length, offsets.length));
    }
    TypeMapBuilder builder = new TypeMapBuilder();
    for (int i = 0; i < offsets.length; i++) {
      builder.add(offsets[i], blockLengths[i], map);
    }
    return derived("indexed", builder.build());
  }

  /**
   * A box within an array of this type whose last index varies fastest; for Fortran's order,
   * reverse the three arguments' entries. The extent is that of the whole array.
   */
  public Datatype subarray(long[] sizes, long[] subsizes, long[] starts) {
    if (sizes.length == 0 || sizes.length != subsizes.length || sizes.length != starts.length) {
      throw new OrielException(
          ErrorClass.TYPE,
          "subarray: %d sizes, %d subsizes and %d starts; give one of each per dimension"
              .formatted(sizes.length, subsizes.length, starts.length));
    }
    TypeMap box = map;
    for (int axis = sizes.length - 1; axis >= 0; axis--) {
      long size = sizes[axis];
      if (size < 0 || starts[axis] < 0 || subsizes[axis] > size - starts[axis]) {
        throw new OrielException(
            ErrorClass.TYPE,
            "subarray: %d items from %d do not fit dimension %d, of size %d"
                .formatted(subsizes[axis], starts[axis], axis, size));
      }
      box =
          new TypeMapBuilder()
              .add(TypeMapBuilder.product(starts[axis], box.extent()), subsizes[axis], box)
              .build()
              .resized(0, TypeMapBuilder.product(size, box.extent()));
    }
    return derived("subarray", box);
  }

  /** The same bytes with other bounds, and so another interval between copies. */
  public Datatype resized(long lowerBound, long extent) {
    return derived("resized", map.resized(lowerBound, extent));
  }

  /** The bytes that one copy selects. */
  public long size() {
    return map.size();
  }

  public long lowerBound() {
    return map.lowerBound();
  }

  public long extent() {
    return map.extent();
  }

  /** Where the selected bytes lie. */
  public TypeMap map() {
    return map;
  }

  @Override
  public String toString() {
    return name;
  }

  private static Datatype predefined(Element element) {
    return new Datatype(element.name(), TypeMap.of(element));
  }

  private Datatype derived(String kind, TypeMap derived) {
    return new Datatype(kind + " of " + name, derived);
  }
}

package io.oriel;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A datatype flattened into runs, in the order of transfer. A run is a number of blocks of equal
 * length at a constant stride. Offsets, lengths and strides are bytes. Immutable.
 */
public final class TypeMap {
  /** The most runs in a type, at 32 bytes each. */
  public static final int MAX_RUNS = 1 << 24;

  static final int OFFSET = 0;
  static final int LENGTH = 1;
  static final int BLOCKS = 2;
  static final int STRIDE = 3;
  static final int RUN_FIELDS = 4;

  /** Never written after construction. */
  final long[] runs;

  final Set<Element> elements;
  final boolean explicitBounds;

  private final @Nullable Element onlyElement;
  private final long lowerBound;
  private final long extent;
  private final long size;
  private final long firstByte;
  private final long endByte;
  private final boolean dense;

  TypeMap(
      long[] runs, Set<Element> elements, long lowerBound, long extent, boolean explicitBounds) {
    this.runs = runs;
    this.elements = elements;
    this.onlyElement = elements.size() == 1 ? elements.iterator().next() : null;
    this.lowerBound = lowerBound;
    this.extent = extent;
    this.explicitBounds = explicitBounds;
    long bytes = 0;
    long first = runs.length == 0 ? 0 : Long.MAX_VALUE;
    long end = runs.length == 0 ? 0 : Long.MIN_VALUE;
    for (int run = 0; run < runCount(); run++) {
      long reach = TypeMapBuilder.product(blocks(run) - 1, stride(run));
      long last = TypeMapBuilder.sum(offset(run), reach);
      bytes = TypeMapBuilder.sum(bytes, TypeMapBuilder.product(blocks(run), blockLength(run)));
      first = Math.min(first, Math.min(offset(run), last));
      end = Math.max(end, TypeMapBuilder.sum(Math.max(offset(run), last), blockLength(run)));
    }
    this.size = bytes;
    this.firstByte = first;
    this.endByte = end;
    this.dense =
        runs.length == RUN_FIELDS && runs[LENGTH] == bytes && bytes == extent && first == 0;
  }

  static TypeMap of(Element element) {
    long bytes = element.bytes();
    return new TypeMap(new long[] {0, bytes, 1, 0}, Set.of(element), 0, bytes, false);
  }

  TypeMap resized(long newLowerBound, long newExtent) {
    return new TypeMap(runs, elements, newLowerBound, newExtent, true);
  }

  /** The one predefined type that this is made of; null if it mixes several. */
  public @Nullable Element element() {
    return onlyElement;
  }

  public long size() {
    return size;
  }

  public long lowerBound() {
    return lowerBound;
  }

  public long extent() {
    return extent;
  }

  /** The lowest offset selected: MPI's true lower bound. */
  public long firstByte() {
    return firstByte;
  }

  /** One past the highest offset selected. */
  public long endByte() {
    return endByte;
  }

  /** Whether any number of copies select one unbroken range from offset 0, in order. */
  public boolean isDense() {
    return dense;
  }

  public int runCount() {
    return runs.length / RUN_FIELDS;
  }

  public long offset(int run) {
    return runs[run * RUN_FIELDS + OFFSET];
  }

  /** More than 0. */
  public long blockLength(int run) {
    return runs[run * RUN_FIELDS + LENGTH];
  }

  /** More than 0. */
  public long blocks(int run) {
    return runs[run * RUN_FIELDS + BLOCKS];
  }

  public long stride(int run) {
    return runs[run * RUN_FIELDS + STRIDE];
  }
}

package io.oriel;

import static io.oriel.TypeMap.BLOCKS;
import static io.oriel.TypeMap.LENGTH;
import static io.oriel.TypeMap.OFFSET;
import static io.oriel.TypeMap.RUN_FIELDS;
import static io.oriel.TypeMap.STRIDE;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** Lays copies of types one after another, merging blocks that touch or keep a stride. */
final class TypeMapBuilder {
  private final Set<Element> elements = EnumSet.noneOf(Element.class);
  private long[] runs = new long[RUN_FIELDS];
  private int used;
  private long lowerBound = Long.MAX_VALUE;
  private long upperBound = Long.MIN_VALUE;
  private boolean explicitBounds;

  static long product(long a, long b) {
    long product = a * b;
    if (Math.multiplyHigh(a, b) != product >> 63) {
      throw tooLarge();
    }
    return product;
  }

  static long sum(long a, long b) {
    long sum = a + b;
    if (((a ^ sum) & (b ^ sum)) < 0) {
      throw tooLarge();
    }
    return sum;
  }

  TypeMapBuilder add(long offset, long copies, TypeMap type) {
    return add(offset, copies, type.extent(), type);
  }

  TypeMapBuilder add(long offset, long copies, long interval, TypeMap type) {
    if (copies < 0) {
      throw new OrielException(ErrorClass.COUNT, "a datatype's count is " + copies + ", below 0");
    }
    if (copies > 0) {
      elements.addAll(type.elements);
      widenBounds(offset, sum(offset, product(copies - 1, interval)), type);
      addCopies(offset, copies, interval, type);
    }
    return this;
  }

  TypeMap build() {
    return build(1);
  }

  TypeMap buildAligned() {
    return build(elements.stream().mapToInt(Element::alignment).max().orElse(1));
  }

  private TypeMap build(int alignment) {
    long[] exact = Arrays.copyOf(runs, used);
    if (lowerBound == Long.MAX_VALUE) {
      return new TypeMap(exact, elements, 0, 0, false);
    }
    long extent = sum(upperBound, -lowerBound);
    long padding = explicitBounds ? 0 : Math.floorMod(-extent, alignment);
    return new TypeMap(exact, elements, lowerBound, sum(extent, padding), explicitBounds);
  }

  /** As in MPI, bounds set by resizing override those of plain members. */
  private void widenBounds(long first, long last, TypeMap type) {
    if (type.explicitBounds && !explicitBounds) {
      explicitBounds = true;
      lowerBound = Long.MAX_VALUE;
      upperBound = Long.MIN_VALUE;
    }
    if (type.explicitBounds || (!explicitBounds && type.size() > 0)) {
      long upper = sum(type.lowerBound(), type.extent());
      lowerBound = Math.min(lowerBound, sum(Math.min(first, last), type.lowerBound()));
      upperBound = Math.max(upperBound, sum(Math.max(first, last), upper));
    }
  }

  private void addCopies(long offset, long copies, long interval, TypeMap type) {
    if (type.runCount() == 1) {
      long start = sum(offset, type.offset(0));
      if (type.blocks(0) == 1) {
        append(start, type.blockLength(0), copies, interval);
        return;
      }
      if (interval == product(type.blocks(0), type.stride(0))) {
        append(start, type.blockLength(0), product(copies, type.blocks(0)), type.stride(0));
        return;
      }
    }
    if (product(copies, type.runCount()) > TypeMap.MAX_RUNS) {
      throw tooManyRuns();
    }
    for (long copy = 0; copy < copies && type.size() > 0; copy++) {
      for (int run = 0; run < type.runCount(); run++) {
        long start = sum(offset + copy * interval, type.offset(run));
        append(start, type.blockLength(run), type.blocks(run), type.stride(run));
      }
    }
  }

  private void append(long offset, long length, long blocks, long stride) {
    if (blocks > 1 && stride == length) {
      append(offset, product(length, blocks), 1, 0);
      return;
    }
    if (blocks == 1 && used > 0 && extendLast(offset, length)) {
      return;
    }
    if (used == TypeMap.MAX_RUNS * RUN_FIELDS) {
      throw tooManyRuns();
    }
    if (used == runs.length) {
      runs = Arrays.copyOf(runs, 2 * used);
    }
    runs[used + OFFSET] = offset;
    runs[used + LENGTH] = length;
    runs[used + BLOCKS] = blocks;
    runs[used + STRIDE] = blocks == 1 ? 0 : stride;
    used += RUN_FIELDS;
  }

  private boolean extendLast(long offset, long length) {
    int last = used - RUN_FIELDS;
    long distance = sum(offset, -runs[last + OFFSET]);
    boolean single = runs[last + BLOCKS] == 1;
    if (single && distance == runs[last + LENGTH]) {
      runs[last + LENGTH] = sum(runs[last + LENGTH], length);
      return true;
    }
    if (length == runs[last + LENGTH]
        && (single || distance == product(runs[last + BLOCKS], runs[last + STRIDE]))) {
      runs[last + STRIDE] = distance / runs[last + BLOCKS]++;
      return true;
    }
    return false;
  }

  private static OrielException tooLarge() {
    return new OrielException(ErrorClass.TYPE, "a datatype's size or offset exceeds 64 bits");
  }

  private static OrielException tooManyRuns() {
    return new OrielException(
        ErrorClass.TYPE,
        "a datatype has more than %d irregular blocks; pass a count of a smaller type instead"
            .formatted(TypeMap.MAX_RUNS));
  }
}

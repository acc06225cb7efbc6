package io.oriel.engine.memory;

import io.oriel.Element;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;

/**
 * Sums in SIMD registers, which the compiler does not find for loops over two segments. This class
 * can be loaded only once {@link VectorModule} is.
 */
final class VectorSums {
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();
  private static final int STEP = DoubleVector.SPECIES_PREFERRED.vectorByteSize();

  private VectorSums() {}

  /** Adds a prefix of the source into the target, and returns its bytes. */
  static long add(
      Element element, MemorySegment target, long at, MemorySegment source, long from, long bytes) {
    long whole = bytes & -STEP;
    switch (element) {
      case DOUBLE -> addDoubles(target, at, source, from, whole);
      case FLOAT -> addFloats(target, at, source, from, whole);
      case BYTE, UNSIGNED_BYTE -> addBytes(target, at, source, from, whole);
      case SHORT, UNSIGNED_SHORT, CHAR -> addShorts(target, at, source, from, whole);
      case INT, UNSIGNED_INT -> addInts(target, at, source, from, whole);
      case LONG, UNSIGNED_LONG -> addLongs(target, at, source, from, whole);
      default -> {
        return 0;
      }
    }
    return whole;
  }

  private static void addDoubles(
      MemorySegment target, long at, MemorySegment source, long from, long bytes) {
    for (long done = 0; done < bytes; done += STEP) {
      DoubleVector.fromMemorySegment(DoubleVector.SPECIES_PREFERRED, target, at + done, ORDER)
          .add(
              DoubleVector.fromMemorySegment(
                  DoubleVector.SPECIES_PREFERRED, source, from + done, ORDER))
          .intoMemorySegment(target, at + done, ORDER);
    }
  }

  private static void addFloats(
      MemorySegment target, long at, MemorySegment source, long from, long bytes) {
    for (long done = 0; done < bytes; done += STEP) {
      FloatVector.fromMemorySegment(FloatVector.SPECIES_PREFERRED, target, at + done, ORDER)
          .add(
              FloatVector.fromMemorySegment(
                  FloatVector.SPECIES_PREFERRED, source, from + done, ORDER))
          .intoMemorySegment(target, at + done, ORDER);
    }
  }

  private static void addBytes(
      MemorySegment target, long at, MemorySegment source, long from, long bytes) {
    for (long done = 0; done < bytes; done += STEP) {
      ByteVector.fromMemorySegment(ByteVector.SPECIES_PREFERRED, target, at + done, ORDER)
          .add(
              ByteVector.fromMemorySegment(
                  ByteVector.SPECIES_PREFERRED, source, from + done, ORDER))
          .intoMemorySegment(target, at + done, ORDER);
    }
  }

  private static void addShorts(
      MemorySegment target, long at, MemorySegment source, long from, long bytes) {
    for (long done = 0; done < bytes; done += STEP) {
      ShortVector.fromMemorySegment(ShortVector.SPECIES_PREFERRED, target, at + done, ORDER)
          .add(
              ShortVector.fromMemorySegment(
                  ShortVector.SPECIES_PREFERRED, source, from + done, ORDER))
          .intoMemorySegment(target, at + done, ORDER);
    }
  }

  private static void addInts(
      MemorySegment target, long at, MemorySegment source, long from, long bytes) {
    for (long done = 0; done < bytes; done += STEP) {
      IntVector.fromMemorySegment(IntVector.SPECIES_PREFERRED, target, at + done, ORDER)
          .add(IntVector.fromMemorySegment(IntVector.SPECIES_PREFERRED, source, from + done, ORDER))
          .intoMemorySegment(target, at + done, ORDER);
    }
  }

  private static void addLongs(
      MemorySegment target, long at, MemorySegment source, long from, long bytes) {
    for (long done = 0; done < bytes; done += STEP) {
      LongVector.fromMemorySegment(LongVector.SPECIES_PREFERRED, target, at + done, ORDER)
          .add(
              LongVector.fromMemorySegment(
                  LongVector.SPECIES_PREFERRED, source, from + done, ORDER))
          .intoMemorySegment(target, at + done, ORDER);
    }
  }
}

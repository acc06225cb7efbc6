package io.oriel.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.OrielException;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** Applies an operation to arrays of elements, at any alignment. Nothing here is atomic. */
public final class Reductions {

  private static final long LEAST_VECTOR_BYTES = 512;

  private Reductions() {}

  /** The one element of the type, if the operation is defined on it. Any suits an empty type. */
  public static Element elementFor(Op op, Datatype type) {
    Element element = type.map().element();
    if (type.size() == 0) {
      return Element.BYTE;
    }
    if (element == null) {
      throw new OrielException(
          ErrorClass.TYPE,
          "%s is not made of one predefined type, as %s needs".formatted(type, op));
    }
    checkDefined(op, element);
    return element;
  }

  public static void checkDefined(Op op, Element element) {
    if (!element.supports(op)) {
      throw new OrielException(
          ErrorClass.OP,
          "%s is not defined on %s, which takes %s"
              .formatted(op, element, Stream.of(Op.values()).filter(element::supports).toList()));
    }
  }

  /** Combines the source into the target. */
  public static void apply(
      Op op,
      Element element,
      MemorySegment target,
      long offset,
      MemorySegment source,
      long sourceOffset,
      long bytes) {
    if (bytes == element.bytes() && op != Op.NO_OP && Scalars.holds(element)) {
      Scalars.fetchAndOp(op, element, target, offset, Scalars.load(element, source, sourceOffset));
      return;
    }
    long done =
        op == Op.SUM && bytes >= LEAST_VECTOR_BYTES && VectorModule.IS_LOADED
            ? VectorSums.add(element, target, offset, source, sourceOffset, bytes)
            : 0;
    if (op != Op.NO_OP && done < bytes) {
      applyEach(op, element, target, offset + done, source, sourceOffset + done, bytes - done);
    }
  }

  private static void applyEach(
      Op op,
      Element element,
      MemorySegment target,
      long offset,
      MemorySegment source,
      long sourceOffset,
      long bytes) {
    if (op == Op.REPLACE) {
      Packing.copy(source, sourceOffset, target, offset, bytes);
    } else if (op == Op.SUM && element == Element.DOUBLE) {
      sumDoubles(target, offset, source, sourceOffset, bytes);
    } else if (element.isPair()) {
      for (long at = 0; at < bytes; at += element.bytes()) {
        Pairs.locate(op, element, target, offset + at, source, sourceOffset + at);
      }
    } else if (Scalars.holds(element)) {
      for (long at = 0; at < bytes; at += element.bytes()) {
        long operand = Scalars.load(element, source, sourceOffset + at);
        Scalars.fetchAndOp(op, element, target, offset + at, operand);
      }
    } else if (element == Element.LONG_DOUBLE) {
      for (long at = 0; at < bytes; at += element.bytes()) {
        LongDoubles.NATIVE.combine(op, target, offset + at, source, sourceOffset + at);
      }
    } else if (op == Op.SUM) {
      apply(op, Complexes.part(element), target, offset, source, sourceOffset, bytes);
    } else {
      for (long at = 0; at < bytes; at += element.bytes()) {
        Complexes.multiply(element, target, offset + at, source, sourceOffset + at);
      }
    }
  }

  private static void sumDoubles(
      MemorySegment target, long offset, MemorySegment source, long sourceOffset, long bytes) {
    for (long at = 0; at < bytes; at += Double.BYTES) {
      double sum =
          target.get(JAVA_DOUBLE_UNALIGNED, offset + at)
              + source.get(JAVA_DOUBLE_UNALIGNED, sourceOffset + at);
      target.set(JAVA_DOUBLE_UNALIGNED, offset + at, sum);
    }
  }
}

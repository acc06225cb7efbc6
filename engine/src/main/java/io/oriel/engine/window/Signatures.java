package io.oriel.engine.window;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Checks that the sides of an operation describe the same data. */
final class Signatures {
  private Signatures() {}

  /** The copies of the type that packed bytes make. */
  static long copies(long bytes, Datatype type) {
    long size = type.size();
    if (bytes == size) {
      return 1;
    }
    if (size == 0 || bytes % size != 0) {
      throw new OrielException(
          ErrorClass.COUNT,
          "%d bytes are not a whole number of %s, which has %d".formatted(bytes, type, size));
    }
    return bytes / size;
  }

  /** Unless {@code strict}, BYTE and mixed types match anything. */
  static void checkMatch(long count, Datatype type, String role, Buffer local, boolean strict) {
    if (count < 0 || Math.multiplyHigh(count, type.size()) != 0 || count * type.size() < 0) {
      throw new OrielException(
          ErrorClass.COUNT,
          "the count of %s is %d, below 0 or beyond 2^63 bytes".formatted(type, count));
    }
    checkSameBytes(count * type.size(), role, local.bytes());
    Element there = type.map().element();
    Element here = local.type().map().element();
    if (here != there && local.bytes() > 0 && (strict || !(isOpaque(here) || isOpaque(there)))) {
      throw new OrielException(
          ErrorClass.TYPE,
          "the target's type is %s, but the %s's is %s".formatted(type, role, local.type()));
    }
  }

  static void checkSameBytes(long targetBytes, String role, long localBytes) {
    if (targetBytes != localBytes) {
      throw new OrielException(
          ErrorClass.TYPE,
          "the target's side has %d bytes, but the %s has %d"
              .formatted(targetBytes, role, localBytes));
    }
  }

  /** Of two parts that lie within their segments. A heap address counts from its own array. */
  static void checkDisjoint(
      MemorySegment source, long from, MemorySegment result, long to, long bytes) {
    long distance = Math.abs((source.address() + from) - (result.address() + to));
    if (distance < bytes && source.asOverlappingSlice(result).isPresent()) {
      throw new OrielException(ErrorClass.BUFFER, "the source and the result overlap");
    }
  }

  private static boolean isOpaque(@Nullable Element element) {
    return element == null || element == Element.BYTE;
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_TYPE;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.Op;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;

/** The calls on one element. Those on integers wait for their result, as the standard allows. */
final class Atomics {
  private static final MemorySegment MEMORY = Native.MEMORY;

  private Atomics() {}

  static void fetchAndOp(
      long origin, long result, MpiType type, int rank, long offset, Op op, MpiWindow win) {
    Element element = elementOf(type);
    if (rank == MPI_PROC_NULL) {
      return;
    }
    int bytes = element.bytes();
    Native.checked(result, bytes);
    // Under NO_OP the origin may be NULL, and any operand will do.
    long operand = op == Op.NO_OP ? result : Native.checked(origin, bytes);
    boolean signless = op != Op.MIN && op != Op.MAX;
    if (element == Element.LONG || (element == Element.UNSIGNED_LONG && signless)) {
      long old = win.window.fetchAndOp(rank, offset, op, MEMORY.get(JAVA_LONG_UNALIGNED, operand));
      MEMORY.set(JAVA_LONG_UNALIGNED, result, old);
    } else if (element == Element.INT || (element == Element.UNSIGNED_INT && signless)) {
      int old = win.window.fetchAndOp(rank, offset, op, MEMORY.get(JAVA_INT_UNALIGNED, operand));
      MEMORY.set(JAVA_INT_UNALIGNED, result, old);
    } else {
      getAccumulate(origin, result, bytes, type.padded.datatype(), rank, offset, op, win);
    }
  }

  static void getAccumulate(
      long origin,
      long result,
      long bytes,
      Datatype element,
      int rank,
      long offset,
      Op op,
      MpiWindow win) {
    long source = op == Op.NO_OP ? 0 : Native.checked(origin, bytes);
    win.window.getAccumulate(
        rank, offset, op, element, MEMORY, source, MEMORY, Native.checked(result, bytes), bytes);
  }

  static void compareAndSwap(
      long origin, long compare, long result, MpiType type, int rank, long offset, MpiWindow win) {
    Element element = elementOf(type);
    if (!element.supports(Op.LAND)) {
      throw new MpiError(MPI_ERR_TYPE, type.name + " is not an integer, logical or byte type");
    }
    if (rank == MPI_PROC_NULL) {
      return;
    }
    int bytes = element.bytes();
    long expected = load(compare, bytes);
    long wanted = load(origin, bytes);
    Native.checked(result, bytes);
    Window window = win.window;
    switch (bytes) {
      case Long.BYTES ->
          MEMORY.set(
              JAVA_LONG_UNALIGNED, result, window.compareAndSwap(rank, offset, expected, wanted));
      case Integer.BYTES ->
          MEMORY.set(
              JAVA_INT_UNALIGNED,
              result,
              window.compareAndSwap(rank, offset, (int) expected, (int) wanted));
      case Short.BYTES ->
          MEMORY.set(
              JAVA_SHORT_UNALIGNED,
              result,
              window.compareAndSwap(rank, offset, (short) expected, (short) wanted));
      default ->
          MEMORY.set(
              JAVA_BYTE,
              result,
              element == Element.BOOLEAN
                  ? (byte) (window.compareAndSwap(rank, offset, expected != 0, wanted != 0) ? 1 : 0)
                  : window.compareAndSwap(rank, offset, (byte) expected, (byte) wanted));
    }
  }

  private static long load(long address, int bytes) {
    Native.checked(address, bytes);
    return switch (bytes) {
      case Long.BYTES -> MEMORY.get(JAVA_LONG_UNALIGNED, address);
      case Integer.BYTES -> MEMORY.get(JAVA_INT_UNALIGNED, address);
      case Short.BYTES -> MEMORY.get(JAVA_SHORT_UNALIGNED, address);
      default -> MEMORY.get(JAVA_BYTE, address);
    };
  }

  private static Element elementOf(MpiType type) {
    if (!type.isPredefined()) {
      throw new MpiError(MPI_ERR_TYPE, type.datatype() + " is not a predefined type");
    }
    return requireNonNull(type.padded.datatype().map().element());
  }
}

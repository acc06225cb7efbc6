package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_BUFFER;
import static io.oriel.bindings.Abi.MPI_ERR_SIZE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.LongStream;

/** The program's memory, and calls to its functions and the C library's. */
final class Native {
  /** The whole address space, so that an address is an offset and a call needs no slice. */
  static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** No data lies below this, where NULL and MPI's sentinels point. */
  static final long FIRST_ADDRESS = 4096;

  private static final int MAX_ARGUMENTS = 5;

  /** Both supported ABIs pass these in registers, so a callee may take fewer, or narrower ones. */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(JAVA_LONG, words(MAX_ARGUMENTS)),
              Linker.Option.firstVariadicArg(MAX_ARGUMENTS));

  private Native() {}

  static MemoryLayout[] words(int count) {
    return Collections.nCopies(count, JAVA_LONG).toArray(MemoryLayout[]::new);
  }

  /** Returns the address, if it can be that of so many bytes. */
  static long checked(long address, long bytes) {
    if (address < FIRST_ADDRESS && bytes > 0) {
      throw new MpiError(
          MPI_ERR_BUFFER, "%d bytes cannot lie at address %#x".formatted(bytes, address));
    }
    return address;
  }

  static MemorySegment slice(long address, long bytes) {
    if (bytes < 0) {
      throw new MpiError(MPI_ERR_SIZE, "the size is " + bytes + ", below 0");
    }
    return MemorySegment.ofAddress(checked(address, bytes)).reinterpret(bytes);
  }

  /** Values whose addresses C can be given, for as long as the segment is reachable. */
  static MemorySegment longs(long... values) {
    return Arena.ofAuto().allocateFrom(JAVA_LONG, values);
  }

  static long call(long function, long... arguments) {
    long[] all = Arrays.copyOf(arguments, MAX_ARGUMENTS);
    try {
      return (long)
          CALL.invokeExact(
              MemorySegment.ofAddress(function), all[0], all[1], all[2], all[3], all[4]);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Passes each value by reference, and returns what the function left in the last as an int. The
   * byte order is little-endian, so the function may read a value as an int or a long.
   */
  static int callByReference(long function, long... values) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment cells = arena.allocateFrom(JAVA_LONG, values);
      call(
          function,
          LongStream.range(0, values.length).map(i -> cells.address() + i * Long.BYTES).toArray());
      return (int) cells.getAtIndex(JAVA_LONG, values.length - 1);
    }
  }

  static long callLibc(String name, long... arguments) {
    return call(Linker.nativeLinker().defaultLookup().findOrThrow(name).address(), arguments);
  }
}

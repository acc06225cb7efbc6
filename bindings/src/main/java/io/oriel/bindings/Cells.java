package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_ERR_COUNT;
import static io.oriel.bindings.Abi.MPI_UNDEFINED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.util.stream.LongStream;

/**
 * One integer or handle in the caller's memory, or an array of them.
 *
 * @param bytes 4 or 8
 * @param firstIndex what the caller's language counts from
 */
record Cells(String name, long address, int bytes, int firstIndex) {
  Cells required() {
    at(0);
    return this;
  }

  long get() {
    return get(0);
  }

  long get(long index) {
    return bytes == Long.BYTES
        ? Native.MEMORY.get(JAVA_LONG_UNALIGNED, at(index))
        : Native.MEMORY.get(JAVA_INT_UNALIGNED, at(index));
  }

  long[] longs(long count) {
    if (count < 0 || count > Integer.MAX_VALUE) {
      throw new MpiError(MPI_ERR_COUNT, "%s cannot have %d entries".formatted(name, count));
    }
    return LongStream.range(0, count).map(this::get).toArray();
  }

  int[] ints(long count) {
    return LongStream.of(longs(count)).mapToInt(value -> (int) value).toArray();
  }

  void set(boolean flag) {
    set(0, flag ? 1 : 0);
  }

  void set(long value) {
    set(0, value);
  }

  /** A value that does not fit becomes MPI_UNDEFINED, as the standard asks of sizes and counts. */
  void set(long index, long value) {
    if (bytes == Long.BYTES) {
      Native.MEMORY.set(JAVA_LONG_UNALIGNED, at(index), value);
    } else {
      Native.MEMORY.set(
          JAVA_INT_UNALIGNED, at(index), value == (int) value ? (int) value : MPI_UNDEFINED);
    }
  }

  private long at(long index) {
    if (address < Native.FIRST_ADDRESS) {
      throw new MpiError(MPI_ERR_ARG, name + " is NULL");
    }
    return address + index * bytes;
  }
}

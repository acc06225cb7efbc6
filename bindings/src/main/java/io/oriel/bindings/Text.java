package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;

/**
 * A string in the caller's memory.
 *
 * @param length of a Fortran string, which is padded with blanks; -1 in C
 */
record Text(long address, long length) {
  boolean isFortran() {
    return length >= 0;
  }

  String read() {
    return isFortran()
        ? new String(memory(length).toArray(JAVA_BYTE), UTF_8).stripTrailing()
        : memory(Long.MAX_VALUE - address).getString(0);
  }

  /** Writes at most so many bytes, and in C a NUL after them. Returns their number. */
  int write(String value, int limit) {
    byte[] bytes = value.getBytes(UTF_8);
    int kept = (int) Math.min(Math.min(bytes.length, limit), isFortran() ? length : limit);
    MemorySegment memory = memory(isFortran() ? length : kept + 1L);
    memory.fill((byte) (isFortran() ? ' ' : 0));
    MemorySegment.copy(bytes, 0, memory, JAVA_BYTE, 0, kept);
    return kept;
  }

  /** Fills a string that the caller declared with one of the MPI_MAX_ constants. */
  int fill(String value, int declaredLength) {
    return write(value, declaredLength - 1);
  }

  private MemorySegment memory(long bytes) {
    if (address < Native.FIRST_ADDRESS && bytes != 0) {
      throw new MpiError(MPI_ERR_ARG, "a string is NULL");
    }
    return Native.slice(address, bytes);
  }
}

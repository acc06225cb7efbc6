package io.oriel;

import java.lang.foreign.MemorySegment;

/**
 * Local memory seen through a datatype: MPI's (address, count, datatype). Make it once and reuse
 * it. A selection that does not lie within the memory is a BUFFER error.
 *
 * @param offset the bytes from the start of the memory to the type's offset 0
 */
public record Buffer(MemorySegment memory, long offset, long count, Datatype type) {
  public Buffer {
    if (count < 0) {
      throw new OrielException(ErrorClass.COUNT, "a buffer's count is " + count + ", below 0");
    }
    if (TypeMapBuilder.product(count, type.size()) > 0) {
      long last = TypeMapBuilder.sum(offset, TypeMapBuilder.product(count - 1, type.extent()));
      long first = TypeMapBuilder.sum(Math.min(offset, last), type.map().firstByte());
      long end = TypeMapBuilder.sum(Math.max(offset, last), type.map().endByte());
      if (first < 0 || end > memory.byteSize()) {
        throw new OrielException(
            ErrorClass.BUFFER,
            "%d x %s at offset %d selects bytes %d to %d of a buffer of %d"
                .formatted(count, type, offset, first, end, memory.byteSize()));
      }
    }
  }

  public static Buffer of(MemorySegment memory, long count, Datatype type) {
    return new Buffer(memory, 0, count, type);
  }

  /** All of the memory, as bytes. */
  public static Buffer of(MemorySegment memory) {
    return of(memory, memory.byteSize(), Datatype.BYTE);
  }

  /** The bytes selected. */
  public long bytes() {
    return count * type.size();
  }
}

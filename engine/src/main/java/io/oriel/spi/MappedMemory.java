package io.oriel.spi;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Memory that several ranks of one host map. Safe from any thread. */
public interface MappedMemory {
  /**
   * Creates zeroed, page-aligned memory, with its pages reserved so that no later access can fault.
   * It is unmapped when the arena closes.
   *
   * @param bytes more than 0
   */
  Offer create(long bytes, Arena arena) throws UnavailableException;

  /** Maps what a rank offers, until the arena closes. Declines memory on another host. */
  MemorySegment map(byte[] descriptor, Arena arena) throws UnavailableException;

  /** New memory, which peers can map until the offer is closed. Mappings outlive the offer. */
  interface Offer extends AutoCloseable {
    MemorySegment memory();

    byte[] descriptor();

    @Override
    void close();
  }
}

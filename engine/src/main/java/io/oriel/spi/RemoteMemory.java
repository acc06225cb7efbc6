package io.oriel.spi;

import java.lang.foreign.MemorySegment;

/** Access to peers' registered memory in which their CPUs take no part. */
public interface RemoteMemory {
  /**
   * Opens exactly these bytes to peers. The memory is native, not empty, of any size, and outlives
   * the registration.
   *
   * @param writable whether peers may also write and apply atomics
   * @throws UnavailableException naming the bytes requested and the limit to raise
   */
  Registration register(MemorySegment memory, boolean writable) throws UnavailableException;

  /** Decodes a registration's descriptor. It holds no resource. */
  Region region(byte[] descriptor);

  /** The one queue to a rank, this rank included, connected on first use. */
  RemoteQueue queue(int rank);

  /**
   * Whether writes queued to a peer are visible there before it can read bytes that are written to
   * its link afterwards. Writing to the link then also submits them.
   */
  default boolean writesPrecedeLink() {
    return false;
  }

  /** Memory that peers can reach. */
  interface Registration {
    /** At most 4 KiB. */
    byte[] descriptor();

    /** Returns false if the device may still reach the memory, which must then never be freed. */
    boolean deregister();
  }

  /** A peer's registration, meaningful to the transport alone. Offsets count from its start. */
  interface Region {}
}

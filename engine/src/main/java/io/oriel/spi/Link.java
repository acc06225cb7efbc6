package io.oriel.spi;

import java.lang.foreign.MemorySegment;

/**
 * A reliable, ordered byte stream in both directions, connected on first write. Segments are native
 * and stay valid during the call; the link keeps no reference to them. A broken link moves no bytes
 * and reports to {@link TransportContext#failures}.
 */
public interface Link {
  /**
   * Takes a prefix of the head followed by the body; either may be empty. What was taken reaches
   * the peer with no further call but {@link Transport#poll}, and normally without that.
   *
   * @return the bytes taken: 0 while connecting or full
   */
  int write(
      MemorySegment head,
      long headOffset,
      int headLength,
      MemorySegment body,
      long bodyOffset,
      int bodyLength);

  /** Returns the number of bytes read, at most {@code length}: 0 if none have arrived. */
  int read(MemorySegment destination, long offset, int length);
}

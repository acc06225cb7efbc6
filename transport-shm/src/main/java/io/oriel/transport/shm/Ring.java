package io.oriel.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.invoke.VarHandle;

/**
 * The layout of a byte stream with one writer and one reader.
 *
 * <p>The stream is cut into pieces, each announced in the next slot by one word that holds its
 * sequence number and length. A short piece follows that word, so a small message costs the reader
 * the very cache line that it polls and no other. A longer piece lies in the bulk area, in order,
 * and never wraps. Only announcements are ever stored at the start of a slot, so old bytes cannot
 * pass for one and nothing needs clearing. The writer reads the reader's counts only when its own
 * copies say that the ring is full.
 */
final class Ring {
  /** Two cache lines, since processors fetch them in pairs. */
  static final int LINE_BYTES = 128;

  /** The largest page size in use; mappings start at multiples of it. */
  static final long PAGE_BYTES = 64 << 10;

  /** Written by the reader: the slots, and the bulk bytes, that it has finished with. */
  static final long SLOTS_FREED = 0;

  static final long BULK_FREED = 8;

  /** Written by the writer: non-zero while it wants to be woken for room. */
  static final long WRITER_WAITS = 16;

  /** Written by the reader: non-zero while it polls this ring, so that no knock is needed. */
  static final long WATCHED = LINE_BYTES;

  static final int SLOTS = 128;
  static final int INLINE_BYTES = LINE_BYTES - Long.BYTES;
  static final int BULK_BYTES = 128 << 10;

  /** Well below the bulk area's size, so that both ends copy at the same time. */
  static final int MAX_PIECE_BYTES = 16 << 10;

  static final long BYTES = PAGE_BYTES + BULK_BYTES;
  static final VarHandle WORD = JAVA_LONG.varHandle().withInvokeExactBehavior();

  private static final long FIRST_SLOT = 2L * LINE_BYTES;

  private Ring() {}

  static long slotOffset(long slot) {
    return FIRST_SLOT + (slot & (SLOTS - 1)) * LINE_BYTES;
  }

  static long bulkOffset(long position) {
    return PAGE_BYTES + (position & (BULK_BYTES - 1));
  }

  /** The bulk bytes that a piece occupies. */
  static int footprint(int length) {
    return length <= INLINE_BYTES ? 0 : (length + LINE_BYTES - 1) & -LINE_BYTES;
  }

  /** Where a piece's bytes lie, given the slots and bulk bytes that came before it. */
  static long pieceOffset(int length, long slot, long bulkPosition) {
    return length <= INLINE_BYTES ? slotOffset(slot) + Long.BYTES : bulkOffset(bulkPosition);
  }

  static long announcement(long slot, int length) {
    return (slot << Integer.SIZE) | length;
  }

  /** The length announced for this slot: 0 if the word is unwritten or from the previous lap. */
  static int announcedLength(long slot, long word) {
    return (int) (word >>> Integer.SIZE) == (int) slot ? (int) word : 0;
  }
}

package io.oriel;

import java.lang.foreign.MemorySegment;

/**
 * A window's one-sided operations. Each needs an open access epoch on its target (RMA_SYNC), and is
 * checked before anything is sent: first the arguments, then the epoch.
 *
 * <p>Offsets count the target's displacement units, which are bytes by default. A plain {@link
 * MemorySegment}, heap or native, stands for all of its bytes. With a {@link Buffer}, the target's
 * side is {@code count} copies of {@code type}. All sides must select equally many bytes, and be of
 * the same element unless one is BYTE or mixes several (TYPE).
 *
 * <p>Source buffers can be reused as soon as a call returns. Results are there once the operation
 * is complete locally: after a flush or the end of the epoch. A result in a confined arena can only
 * be written by its thread, so that call waits for it.
 *
 * <p>Accumulates, {@code fetchAndOp} and {@code compareAndSwap} are atomic per element against each
 * other when they use the same element type at the same offset, and one origin's apply in order.
 * Signed and unsigned integers of one width count as the same type here, so {@code compareAndSwap}
 * on an int is atomic against an accumulate of UNSIGNED_INT. All sides of one call must be of one
 * element, on which the operation is defined (OP).
 */
public interface RemoteAccess {
  void put(int target, long offset, MemorySegment source);

  /** Puts part of a buffer, without the cost of a slice. */
  void put(int target, long offset, MemorySegment source, long sourceOffset, long bytes);

  void put(int target, long offset, long count, Datatype type, Buffer source);

  void get(int target, long offset, MemorySegment result);

  void get(int target, long offset, MemorySegment result, long resultOffset, long bytes);

  void get(int target, long offset, long count, Datatype type, Buffer result);

  /** The source is packed elements, laid out at the target by as many copies of the type. */
  void accumulate(int target, long offset, Op op, Datatype type, MemorySegment source);

  void accumulate(
      int target,
      long offset,
      Op op,
      Datatype type,
      MemorySegment source,
      long sourceOffset,
      long bytes);

  void accumulate(int target, long offset, Op op, long count, Datatype type, Buffer source);

  /** Also fetches the old elements, packed. Under NO_OP the source is ignored. */
  void getAccumulate(
      int target, long offset, Op op, Datatype type, MemorySegment source, MemorySegment result);

  /**
   * Uses so many bytes of each buffer. The two may be one segment, but the parts in use must not
   * overlap (BUFFER).
   */
  void getAccumulate(
      int target,
      long offset,
      Op op,
      Datatype type,
      MemorySegment source,
      long sourceOffset,
      MemorySegment result,
      long resultOffset,
      long bytes);

  void getAccumulate(
      int target, long offset, Op op, long count, Datatype type, Buffer source, Buffer result);

  /**
   * Waits, and returns the old value. The operand's Java type is the element type: write {@code 1L}
   * for a long.
   */
  long fetchAndOp(int target, long offset, Op op, long operand);

  int fetchAndOp(int target, long offset, Op op, int operand);

  short fetchAndOp(int target, long offset, Op op, short operand);

  char fetchAndOp(int target, long offset, Op op, char operand);

  byte fetchAndOp(int target, long offset, Op op, byte operand);

  boolean fetchAndOp(int target, long offset, Op op, boolean operand);

  double fetchAndOp(int target, long offset, Op op, double operand);

  float fetchAndOp(int target, long offset, Op op, float operand);

  /**
   * Stores the replacement if the element has the expected bits. Waits, and returns the old value.
   */
  long compareAndSwap(int target, long offset, long expected, long replacement);

  int compareAndSwap(int target, long offset, int expected, int replacement);

  short compareAndSwap(int target, long offset, short expected, short replacement);

  char compareAndSwap(int target, long offset, char expected, char replacement);

  byte compareAndSwap(int target, long offset, byte expected, byte replacement);

  boolean compareAndSwap(int target, long offset, boolean expected, boolean replacement);

  double compareAndSwap(int target, long offset, double expected, double replacement);

  float compareAndSwap(int target, long offset, float expected, float replacement);

  /**
   * The request-based forms need a lock or {@code lockAll} epoch. A request completes locally; only
   * a flush or unlock makes a put or accumulate complete at the target.
   */
  Request rput(int target, long offset, MemorySegment source);

  Request rput(int target, long offset, long count, Datatype type, Buffer source);

  Request rget(int target, long offset, MemorySegment result);

  Request rget(int target, long offset, long count, Datatype type, Buffer result);

  Request raccumulate(int target, long offset, Op op, Datatype type, MemorySegment source);

  Request raccumulate(int target, long offset, Op op, long count, Datatype type, Buffer source);

  Request rgetAccumulate(
      int target, long offset, Op op, Datatype type, MemorySegment source, MemorySegment result);

  Request rgetAccumulate(
      int target, long offset, Op op, long count, Datatype type, Buffer source, Buffer result);
}

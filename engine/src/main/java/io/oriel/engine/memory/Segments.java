package io.oriel.engine.memory;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What may safely be done with a user's segment, given its lifetime. */
public final class Segments {
  public static final MemorySegment EMPTY = MemorySegment.NULL;

  /** Every address, unchecked. Its user must know that the memory is still there. */
  public static final MemorySegment ADDRESS_SPACE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final Thread STRANGER = Thread.ofPlatform().unstarted(() -> {});
  private static final Class<?> GLOBAL_SCOPE = Arena.global().scope().getClass();
  private static final Class<?> AUTOMATIC_SCOPE = Arena.ofAuto().scope().getClass();
  private static final List<Object> LEAKED = new CopyOnWriteArrayList<>();

  private Segments() {}

  /** Native, and valid for as long as it is referenced: safe for the kernel or a NIC. */
  public static boolean isPermanent(MemorySegment segment) {
    Class<?> scope = segment.scope().getClass();
    return segment.isNative() && (scope == GLOBAL_SCOPE || scope == AUTOMATIC_SCOPE);
  }

  public static boolean isConfined(MemorySegment segment) {
    return !segment.isAccessibleBy(STRANGER);
  }

  /**
   * The same bytes for any thread, from {@link #lentOffset}. A confined segment is lent by address,
   * which is safe only until its owner, who alone can close it, returns from the current call.
   */
  public static MemorySegment lend(MemorySegment segment) {
    return isConfined(segment) ? ADDRESS_SPACE : segment;
  }

  public static long lentOffset(MemorySegment segment) {
    return isConfined(segment) ? segment.address() : 0;
  }

  /** A permanent view of native memory. The engine must stop using it before the memory can go. */
  public static MemorySegment unchecked(MemorySegment memory) {
    return ADDRESS_SPACE.asSlice(memory.address(), memory.byteSize());
  }

  /** Temporary memory that any thread can use. */
  public static MemorySegment temporary(long bytes) {
    try {
      long words = Math.min(Math.ceilDiv(bytes, Long.BYTES), Integer.MAX_VALUE);
      return MemorySegment.ofArray(new long[(int) words]).asSlice(0, bytes);
    } catch (OutOfMemoryError e) {
      throw new OrielException(
          ErrorClass.NO_MEM,
          "no heap for a temporary copy of %d bytes; raise -Xmx or use smaller pieces"
              .formatted(bytes),
          e);
    }
  }

  /** Keeps memory alive for good, because a device may still reach it. */
  public static void leak(Object memory) {
    LEAKED.add(memory);
  }

  public static void checkReadable(MemorySegment buffer) {
    if (!buffer.scope().isAlive()) {
      throw new OrielException(ErrorClass.BUFFER, "the buffer's arena has been closed");
    }
    if (!buffer.isAccessibleBy(Thread.currentThread())) {
      throw new OrielException(ErrorClass.BUFFER, "the buffer is confined to another thread");
    }
  }

  public static void checkWritable(MemorySegment buffer) {
    checkReadable(buffer);
    if (buffer.isReadOnly()) {
      throw new OrielException(ErrorClass.BUFFER, "the buffer is read-only");
    }
  }

  public static void checkPart(MemorySegment buffer, long offset, long bytes) {
    if ((offset | bytes) < 0 || bytes > buffer.byteSize() - offset) {
      throw outside(buffer, offset, bytes);
    }
  }

  /** Memory that peers will reach from other threads, for longer than one call. */
  public static void checkExposable(MemorySegment memory) {
    if (isConfined(memory)) {
      throw new OrielException(
          ErrorClass.BUFFER,
          "memory from a confined arena cannot be served while its thread is busy;"
              + " allocate it from Arena.ofAuto() or Arena.ofShared(), or use a heap array");
    }
    checkWritable(memory);
  }

  private static OrielException outside(MemorySegment buffer, long offset, long bytes) {
    return bytes < 0
        ? new OrielException(ErrorClass.COUNT, "the length is " + bytes + ", below 0")
        : new OrielException(
            ErrorClass.BUFFER,
            "%d bytes at offset %d do not fit a buffer of %d"
                .formatted(bytes, offset, buffer.byteSize()));
  }
}

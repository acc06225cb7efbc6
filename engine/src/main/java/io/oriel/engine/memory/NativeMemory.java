package io.oriel.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/** What the C library does better than the JDK. */
public final class NativeMemory {
  private static final int ALIGNMENT = 64;
  private static final MethodHandle CALLOC =
      libc("calloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle FREE = libc("free", FunctionDescriptor.ofVoid(JAVA_LONG));

  /** Linked at first use. The last two arguments, which memmove ignores, keep both arenas open. */
  private static final class Memmove {
    static final MethodHandle HANDLE =
        libc(
            "memmove",
            FunctionDescriptor.ofVoid(
                JAVA_LONG, JAVA_LONG, JAVA_LONG, ValueLayout.ADDRESS, ValueLayout.ADDRESS));
  }

  private NativeMemory() {}

  static void copy(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
    Objects.checkFromIndexSize(fromOffset, bytes, from.byteSize());
    Objects.checkFromIndexSize(toOffset, bytes, to.byteSize());
    if (to.isReadOnly()) {
      throw new IllegalArgumentException("the destination is read-only");
    }
    try {
      Memmove.HANDLE.invokeExact(
          to.address() + toOffset, from.address() + fromOffset, bytes, to, from);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable impossible) {
      throw new LinkageError("memmove", impossible);
    }
  }

  /**
   * Zeroed memory whose pages cost nothing until they are used; an arena would write to them all.
   * It is aligned to a cache line, and freed when the arena closes.
   */
  public static MemorySegment allocate(long bytes, Arena arena) {
    long address = calloc(bytes + ALIGNMENT);
    if (address == 0) {
      throw new OrielException(
          ErrorClass.NO_MEM,
          bytes + " bytes cannot be allocated; check the host's free memory and ulimit -v");
    }
    return MemorySegment.ofAddress((address + ALIGNMENT - 1) & -ALIGNMENT)
        .reinterpret(bytes, arena, _ -> free(address));
  }

  private static long calloc(long bytes) {
    try {
      return (long) CALLOC.invokeExact(bytes, 1L);
    } catch (Throwable impossible) {
      throw new LinkageError("calloc", impossible);
    }
  }

  private static void free(long address) {
    try {
      FREE.invokeExact(address);
    } catch (Throwable impossible) {
      throw new LinkageError("free", impossible);
    }
  }

  private static MethodHandle libc(String name, FunctionDescriptor signature) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
  }
}

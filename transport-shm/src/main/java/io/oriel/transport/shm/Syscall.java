package io.oriel.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;

/**
 * The Linux system calls that the JDK lacks, or offers only in a form that an interrupt would
 * break. All go through libc's {@code syscall}, since each signature linked costs start-up time.
 */
enum Syscall {
  OPENAT(257, 56),
  MEMFD_CREATE(319, 279),
  FCHMOD(91, 52),
  FTRUNCATE(77, 46),
  FALLOCATE(285, 47),
  CLOSE(3, 57),
  MMAP(9, 222),
  MUNMAP(11, 215),
  FUTEX(202, 98);

  private static final String ARCHITECTURE = System.getProperty("os.arch");
  private static final boolean X86 = ARCHITECTURE.equals("amd64");
  private static final int EINTR = 4;
  private static final Map<Integer, String> COMMON_ERRORS =
      Map.of(
          1, "operation not permitted",
          2, "no such file",
          12, "out of memory or mappings",
          13, "permission denied",
          24, "too many open files",
          27, "file too large for ulimit -f",
          28, "no space left",
          30, "read-only file system",
          38, "not in this kernel",
          95, "not supported by the file system");

  private final long onX86;
  private final long onArm;

  Syscall(long onX86, long onArm) {
    this.onX86 = onX86;
    this.onArm = onArm;
  }

  static boolean isSupported() {
    return System.getProperty("os.name").equals("Linux") && (X86 || ARCHITECTURE.equals("aarch64"));
  }

  /** Makes the call, again if a signal interrupts it. */
  long call(long... arguments) throws IOException {
    long[] all = Arrays.copyOf(arguments, 6);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(Libc.STATE);
      while (true) {
        long result = invoke(state, all[0], all[1], all[2], all[3], all[4], all[5]);
        if (result != -1) {
          return result;
        }
        int errno = state.get(JAVA_INT, Libc.ERRNO_OFFSET);
        if (errno != EINTR) {
          throw new IOException(
              name().toLowerCase(Locale.ROOT)
                  + ": "
                  + COMMON_ERRORS.getOrDefault(errno, "errno " + errno));
        }
      }
    }
  }

  /** For calls whose failure changes nothing for the caller. It allocates nothing. */
  void attempt(long first, long second, long third) {
    long _ = invoke(Libc.UNREAD_STATE, first, second, third, 0, 0, 0);
  }

  private long invoke(MemorySegment state, long a, long b, long c, long d, long e, long f) {
    try {
      return (long) Libc.SYSCALL.invokeExact(state, X86 ? onX86 : onArm, a, b, c, d, e, f);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new IllegalStateException("a downcall throws nothing checked", impossible);
    }
  }

  /** Linked on first use, so that other platforms never get here. */
  private static final class Libc {
    static final StructLayout STATE = Linker.Option.captureStateLayout();
    static final long ERRNO_OFFSET =
        STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    static final MemorySegment UNREAD_STATE = Arena.global().allocate(STATE);
    static final MethodHandle SYSCALL =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("syscall"),
                FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                    JAVA_LONG),
                Linker.Option.firstVariadicArg(1),
                Linker.Option.captureCallState("errno"));

    private Libc() {}
  }
}

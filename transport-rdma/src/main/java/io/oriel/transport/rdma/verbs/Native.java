package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * Calls C functions. All of ours take integers and pointers only, at most six, which x86-64 and
 * AArch64 pass in 64-bit registers that a callee may ignore. So two call shapes serve them all.
 */
final class Native {
  private static final int MAX_ARGUMENTS = 6;
  private static final Linker LINKER = Linker.nativeLinker();
  private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
  private static final MethodHandle WITH_ERRNO =
      LINKER.downcallHandle(
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
          Linker.Option.captureCallState("errno"));
  private static final MethodHandle DIRECT =
      LINKER.downcallHandle(
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static volatile SymbolLookup symbols = LINKER.defaultLookup();

  private Native() {}

  /** What a function returned, and the errno that it left. */
  record Result(long value, int errno) {}

  static void load(String library) throws IOException {
    try {
      symbols = symbols.or(SymbolLookup.libraryLookup(library, Arena.global()));
    } catch (IllegalArgumentException e) {
      throw new IOException(library + " cannot be loaded", e);
    }
  }

  static MemorySegment function(String name) {
    return symbols.findOrThrow(name);
  }

  /** An entry of a device's function table, through which the headers' inline functions call. */
  static MemorySegment operation(long context, int offset) {
    return MemorySegment.ofAddress(longAt(context + offset));
  }

  /** Calls a function that returns an int, allocating nothing. A fourth argument is null. */
  static int direct(MemorySegment function, long first, long second, long third) {
    try {
      return (int) DIRECT.invokeExact(function, first, second, third, 0L);
    } catch (Throwable e) {
      throw new IllegalStateException("a native call failed", e);
    }
  }

  static Result call(String name, long... arguments) {
    MemorySegment function = function(name);
    long[] a = Arrays.copyOf(arguments, MAX_ARGUMENTS);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(CALL_STATE);
      long value =
          (long) WITH_ERRNO.invokeExact(function, state, a[0], a[1], a[2], a[3], a[4], a[5]);
      return new Result(value, state.get(JAVA_INT, ERRNO));
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call " + name, e);
    }
  }

  /** Calls a function that returns 0, or else an error number, or -1 with errno set. */
  static void check(String name, long... arguments) throws IOException {
    Result result = call(name, arguments);
    int status = (int) result.value();
    if (status != 0) {
      throw failure(name, status > 0 ? status : result.errno());
    }
  }

  /** Calls a function that returns a pointer, or null with errno set. */
  static long create(String name, long... arguments) throws IOException {
    Result result = call(name, arguments);
    if (result.value() == 0) {
      throw failure(name, result.errno());
    }
    return result.value();
  }

  static IOException failure(String name, int errno) {
    return new IOException(name + ": " + stringAt(call("strerror", Math.abs(errno)).value()));
  }

  static int nonBlocking(int fd) throws IOException {
    check("fcntl", fd, Abi.F_SETFL, Abi.O_NONBLOCK);
    return fd;
  }

  /** Returns once the descriptor is readable or the time is up; a negative time has no end. */
  static void awaitReadable(int fd, int timeoutMillis) {
    if (timeoutMillis != 0) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment entry = arena.allocate(Abi.PollFd.SIZEOF, Long.BYTES);
        entry.set(JAVA_INT, Abi.PollFd.FD, fd);
        entry.set(JAVA_SHORT, Abi.PollFd.EVENTS, (short) Abi.POLLIN);
        direct(function("poll"), entry.address(), 1, timeoutMillis);
      }
    }
  }

  /** Zeroed memory for a struct, which lives as long as the segment is reachable. */
  static MemorySegment struct(long bytes) {
    return Arena.ofAuto().allocate(bytes, Long.BYTES);
  }

  static long longAt(long address) {
    return ALL.get(JAVA_LONG, address);
  }

  static int intAt(long address) {
    return ALL.get(JAVA_INT, address);
  }

  static int unsignedByteAt(long address) {
    return Byte.toUnsignedInt(ALL.get(JAVA_BYTE, address));
  }

  static byte[] bytesAt(long address, int count) {
    return ALL.asSlice(address, count).toArray(JAVA_BYTE);
  }

  static String stringAt(long address) {
    return ALL.getString(address);
  }
}

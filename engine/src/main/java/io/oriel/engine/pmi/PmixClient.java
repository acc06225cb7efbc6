package io.oriel.engine.pmi;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.oriel.engine.control.Launcher;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.stream.Stream;

/**
 * PMIx through libpmix, with only the calls and layouts that its standard ABI fixes. The few values
 * that it returns are never freed, since older versions do that by a macro.
 */
final class PmixClient implements Launcher {
  private static final String LIBRARY = "libpmix.so.2";
  private static final String KEY = "oriel";

  // pmix_proc_t: a namespace, then a rank.
  private static final long PROC_RANK = 256;
  private static final long PROC_BYTES = 260;

  // pmix_value_t: a type, then a union.
  private static final long VALUE_DATA = 8;
  private static final long VALUE_BYTES = 32;

  private static final short STRING = 3;
  private static final short UINT32 = 14;
  private static final byte GLOBAL = 3;
  private static final int RANK_WILDCARD = -2;

  private final Arena arena = Arena.ofAuto();
  private final MemorySegment self = arena.allocate(PROC_BYTES, Integer.BYTES);

  @Override
  public Place open() throws IOException {
    call("PMIx_Init", self, NULL, 0L);
    int size = get(RANK_WILDCARD, "pmix.job.size", UINT32).get(JAVA_INT, VALUE_DATA);
    int rank = self.get(JAVA_INT, PROC_RANK);
    if (rank < 0 || rank >= size || size > MAX_RANKS) {
      throw new IOException("the launcher calls this process rank " + rank + " of " + size);
    }
    return new Place(rank, size);
  }

  @Override
  public void exchange(String text) throws IOException {
    try (Arena copied = Arena.ofConfined()) {
      MemorySegment value = copied.allocate(VALUE_BYTES, Long.BYTES);
      value.set(JAVA_SHORT, 0, STRING);
      value.set(ADDRESS, VALUE_DATA, copied.allocateFrom(text));
      call("PMIx_Put", GLOBAL, copied.allocateFrom(KEY), value);
    }
    call("PMIx_Commit");
    // The fence collects nothing: each host later fetches the one value that it needs.
    call("PMIx_Fence", NULL, 0L, NULL, 0L);
  }

  @Override
  public String valueOf(int rank) throws IOException {
    return text(get(rank, KEY, STRING).get(ADDRESS, VALUE_DATA));
  }

  @Override
  public boolean hasArrived(int rank) throws IOException {
    return !valueOf(rank).isEmpty();
  }

  @Override
  public void finish() throws IOException {
    call("PMIx_Finalize", NULL, 0L);
  }

  @Override
  public void abort() throws IOException {
    call("PMIx_Abort", 1, arena.allocateFrom("a rank could not join the job"), NULL, 0L);
  }

  @Override
  public String toString() {
    return "PMIx";
  }

  private MemorySegment get(int rank, String key, short type) throws IOException {
    MemorySegment owner = arena.allocate(PROC_BYTES, Integer.BYTES).copyFrom(self);
    owner.set(JAVA_INT, PROC_RANK, rank);
    MemorySegment result = arena.allocate(ADDRESS);
    call("PMIx_Get", owner, arena.allocateFrom(key), NULL, 0L, result);
    MemorySegment value = result.get(ADDRESS, 0).reinterpret(VALUE_BYTES);
    if (value.address() == 0 || value.get(JAVA_SHORT, 0) != type) {
      throw new IOException("the launcher's value for " + key + " has the wrong type");
    }
    return value;
  }

  /** The arguments' Java types give the signature: a long is a size_t. */
  private static void call(String function, Object... arguments) throws IOException {
    MemoryLayout[] layouts =
        Stream.of(arguments)
            .map(
                argument ->
                    switch (argument) {
                      case Byte _ -> JAVA_BYTE;
                      case Integer _ -> JAVA_INT;
                      case Long _ -> JAVA_LONG;
                      default -> ADDRESS;
                    })
            .toArray(MemoryLayout[]::new);
    SymbolLookup library = library();
    int status =
        (int) Downcall.call(library, function, FunctionDescriptor.of(JAVA_INT, layouts), arguments);
    if (status != 0) {
      Object name =
          Downcall.call(
              library, "PMIx_Error_string", FunctionDescriptor.of(ADDRESS, JAVA_INT), status);
      throw new IOException(
          "%s returned %s; check that the %s on LD_LIBRARY_PATH is the launcher's own"
              .formatted(function, text((MemorySegment) name), LIBRARY));
    }
  }

  private static SymbolLookup library() throws IOException {
    try {
      return SymbolLookup.libraryLookup(LIBRARY, Arena.global());
    } catch (IllegalArgumentException e) {
      throw new IOException(
          LIBRARY
              + " cannot be loaded; add the directory of the launcher's copy to LD_LIBRARY_PATH,"
              + " install it (on Debian: libpmix2), or use srun --mpi=pmi2",
          e);
    }
  }

  private static String text(MemorySegment pointer) {
    return pointer.address() == 0 ? "" : pointer.reinterpret(Integer.MAX_VALUE).getString(0);
  }
}

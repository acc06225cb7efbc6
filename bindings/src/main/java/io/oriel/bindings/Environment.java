package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_BASE;
import static io.oriel.bindings.Abi.MPI_ERR_INFO_VALUE;
import static io.oriel.bindings.Abi.MPI_ERR_NO_MEM;
import static io.oriel.bindings.Abi.MPI_ERR_SIZE;
import static io.oriel.bindings.Abi.MPI_MAX_LIBRARY_VERSION_STRING;
import static io.oriel.bindings.Abi.MPI_MAX_PROCESSOR_NAME;

import io.oriel.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What a program asks of the library and its host. */
final class Environment {
  private static final long ALIGNMENT = 64;
  private static final String ALIGNMENT_KEY = "mpi_minimum_memory_alignment";
  private static final Set<Long> ALLOCATED = ConcurrentHashMap.newKeySet();

  private Environment() {}

  static void libraryVersion(Text version, Cells length) {
    length.set(version.fill("Oriel " + Version.current(), MPI_MAX_LIBRARY_VERSION_STRING));
  }

  static void hostName(Text name, Cells length) throws IOException {
    String host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    length.set(name.fill(host, MPI_MAX_PROCESSOR_NAME));
  }

  static void allocate(long bytes, Map<String, String> hints, Cells base) {
    if (bytes < 0) {
      throw new MpiError(MPI_ERR_SIZE, "the size is " + bytes + ", below 0");
    }
    String wanted = hints.getOrDefault(ALIGNMENT_KEY, "1").strip();
    if (!wanted.matches("[0-9]{1,12}") || Long.bitCount(Long.parseLong(wanted)) != 1) {
      throw new MpiError(
          MPI_ERR_INFO_VALUE, ALIGNMENT_KEY + " is \"" + wanted + "\", not a power of two");
    }
    long alignment = Math.max(ALIGNMENT, Long.parseLong(wanted));
    long address = Native.callLibc("aligned_alloc", alignment, (bytes + alignment) & -alignment);
    if (address == 0) {
      throw new MpiError(MPI_ERR_NO_MEM, "cannot allocate " + bytes + " bytes");
    }
    ALLOCATED.add(address);
    base.set(address);
  }

  static void free(long address) {
    if (address != 0 && !ALLOCATED.remove(address)) {
      throw new MpiError(
          MPI_ERR_BASE, "%#x is not from MPI_Alloc_mem, or has been freed".formatted(address));
    }
    Native.callLibc("free", address);
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ANY_SOURCE;
import static io.oriel.bindings.Abi.MPI_ANY_TAG;
import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;
import static io.oriel.bindings.Abi.MPI_SUCCESS;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.oriel.Status;

/** An MPI_Status or an array of them. At address 0, they are to be ignored. */
record Statuses(long address) {
  static final Status EMPTY = new Status(MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
  static final Status FROM_NOBODY = new Status(MPI_PROC_NULL, MPI_ANY_TAG, 0);

  private static final long STRIDE = 32;
  private static final long TAG = 4;
  private static final long ERROR = 8;
  private static final long BYTES = 12;

  private static final Statuses IGNORED = new Statuses(0);

  /** Most receives ignore their status, and then allocate nothing. */
  static Statuses at(long address) {
    return address == 0 ? IGNORED : new Statuses(address);
  }

  void set(Status status) {
    set(0, status);
  }

  /** Leaves MPI_ERROR alone, as the standard asks, except in an empty status. */
  void set(int index, Status status) {
    if (address != 0) {
      long at = address + index * STRIDE;
      Native.MEMORY.set(JAVA_INT_UNALIGNED, at, status.source());
      Native.MEMORY.set(JAVA_INT_UNALIGNED, at + TAG, status.tag());
      Native.MEMORY.set(JAVA_LONG_UNALIGNED, at + BYTES, status.bytes());
      if (status.equals(EMPTY)) {
        setError(index, MPI_SUCCESS);
      }
    }
  }

  /** A receive that was too short still has a status, as the standard advises. */
  void setIfTruncated(int index, MpiError error) {
    if (error.truncated != null) {
      set(index, error.truncated);
    }
  }

  void setError(int index, int code) {
    if (address != 0) {
      Native.MEMORY.set(JAVA_INT_UNALIGNED, address + index * STRIDE + ERROR, code);
    }
  }

  long bytes() {
    if (address == 0) {
      throw new MpiError(MPI_ERR_ARG, "the status is MPI_STATUS_IGNORE");
    }
    return Native.MEMORY.get(JAVA_LONG_UNALIGNED, address + BYTES);
  }
}

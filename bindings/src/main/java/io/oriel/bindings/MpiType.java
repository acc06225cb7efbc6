package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_COUNT;
import static io.oriel.bindings.Abi.MPI_ERR_TYPE;

import io.oriel.Buffer;
import io.oriel.Datatype;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A datatype that the program holds. */
final class MpiType {
  static final Handles<MpiType> HANDLES = new Handles<>(Handles.Kind.DATATYPE);

  private static final MpiType INVALID = new MpiType(null, null, null);

  static {
    Predefined.defineTypes();
  }

  /** The one predefined type that it is made of, if there is just one. */
  final @Nullable Datatype element;

  /**
   * The form for arithmetic. The engine's pairs include their padding, and MPI's do not, so a type
   * with such pairs has a second form. Any other type is its own.
   */
  final MpiType padded;

  volatile String name = "";

  private final @Nullable Datatype datatype;

  /** Written by commit, which the program orders before any use. */
  private boolean committed;

  /** The bytes of one copy, if the type is committed and dense; otherwise -1. */
  private long denseSize = -1;

  MpiType(@Nullable Datatype datatype, @Nullable Datatype element, @Nullable Datatype padded) {
    this.datatype = datatype;
    this.element = element;
    this.padded = padded == null ? this : new MpiType(padded, element, null);
  }

  /** A wrong handle fails only when it is used, because calls ignore some of their types. */
  static MpiType of(long handle) {
    MpiType type = HANDLES.find(handle);
    return type == null ? INVALID : type;
  }

  Datatype datatype() {
    if (datatype == null) {
      throw new MpiError(
          MPI_ERR_TYPE, "a datatype is null, has been freed, or is not one that Oriel has");
    }
    return datatype;
  }

  Datatype committed() {
    Datatype valid = datatype();
    if (!committed) {
      throw new MpiError(MPI_ERR_TYPE, valid + " needs MPI_Type_commit before it is used");
    }
    return valid;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean hasPadding() {
    return padded != this;
  }

  boolean isCommitted() {
    return committed;
  }

  boolean isPredefined() {
    return padded.datatype().equals(element);
  }

  void commit() {
    denseSize = datatype().map().isDense() ? datatype().size() : -1;
    committed = true;
    if (hasPadding()) {
      padded.commit();
    }
  }

  /** The bytes of so many copies if they are one unbroken range; otherwise below 0. */
  long denseBytes(long count) {
    return denseSize < 0 ? -1 : Math.multiplyExact(count, denseSize);
  }

  long bytes(long count) {
    if (count < 0) {
      throw new MpiError(MPI_ERR_COUNT, "a count is " + count + ", below 0");
    }
    return Math.multiplyExact(count, committed().size());
  }

  /** So many copies at an address, which may be MPI_BOTTOM if the type holds addresses. */
  Buffer at(long address, long count) {
    Datatype type = committed();
    if (bytes(count) == 0) {
      return Buffer.of(MemorySegment.NULL, count, type);
    }
    long reach = Math.multiplyExact(count - 1, type.extent());
    long first = address + type.map().firstByte() + Math.min(reach, 0);
    long end = address + type.map().endByte() + Math.max(reach, 0);
    return new Buffer(Native.slice(first, end - first), address - first, count, type);
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_DATATYPE_NULL;
import static io.oriel.bindings.Abi.MPI_MAX_OBJECT_NAME;

import io.oriel.TypeMap;

/** The calls on a datatype that exists. */
final class Types {
  private Types() {}

  static void commit(Cells type) {
    MpiType.HANDLES.get(type.get()).commit();
  }

  static void free(Cells type) {
    MpiType.HANDLES.getOwn(type.get());
    MpiType.HANDLES.release(type, 0);
  }

  static void size(MpiType type, Cells size) {
    size.set(type.datatype().size());
  }

  static void extent(MpiType type, Cells lowerBound, Cells extent) {
    lowerBound.set(type.datatype().lowerBound());
    extent.set(type.datatype().extent());
  }

  static void trueExtent(MpiType type, Cells lowerBound, Cells extent) {
    TypeMap map = type.datatype().map();
    lowerBound.set(map.firstByte());
    extent.set(map.endByte() - map.firstByte());
  }

  static void name(long handle, Text name, Cells length) {
    String text =
        handle == MPI_DATATYPE_NULL ? "MPI_DATATYPE_NULL" : MpiType.HANDLES.get(handle).name;
    length.set(name.fill(text, MPI_MAX_OBJECT_NAME));
  }

  static void setName(MpiType type, Text name) {
    type.datatype();
    type.name = name.read().stripTrailing();
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_COMM_NULL;
import static io.oriel.bindings.Abi.MPI_COMM_TYPE_SHARED;
import static io.oriel.bindings.Abi.MPI_CONGRUENT;
import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_IDENT;
import static io.oriel.bindings.Abi.MPI_UNDEFINED;

import io.oriel.Communicator;
import io.oriel.Group;

/** The calls that describe, make and free communicators. */
final class Communicators {
  private Communicators() {}

  static void rank(MpiComm comm, Cells rank) {
    rank.set(comm.get().rank());
  }

  static void size(MpiComm comm, Cells size) {
    size.set(comm.get().size());
  }

  static void group(MpiComm comm, Cells group) {
    group.set(Groups.adopt(comm.get().group()));
  }

  static void compare(MpiComm first, MpiComm second, Cells result) {
    int groups = Groups.comparison(first.get().group(), second.get().group());
    result.set(groups == MPI_IDENT && first.handle != second.handle ? MPI_CONGRUENT : groups);
  }

  static void isInter(MpiComm ignored, Cells flag) {
    flag.set(false);
  }

  static void dup(MpiComm comm, Cells result) {
    result.set(comm.adopt(comm.get().dup()));
  }

  static void split(MpiComm comm, int color, int key, Cells result) {
    if (color < 0 && color != MPI_UNDEFINED) {
      throw new MpiError(MPI_ERR_ARG, "the color is " + color + ", below 0");
    }
    keepIf(color != MPI_UNDEFINED, comm, comm.get().split(color, key), result);
  }

  /** Knows no hardware but the host, so the other types give MPI_COMM_NULL, as they may. */
  static void splitByType(MpiComm comm, int type, int key, Cells result) {
    Communicator host = comm.get().splitByHost();
    Communicator part = host.split(type, key);
    host.free();
    keepIf(type == MPI_COMM_TYPE_SHARED, comm, part, result);
  }

  static void create(MpiComm comm, Group group, Cells result) {
    result.set(comm.get().create(group).map(comm::adopt).orElse(MPI_COMM_NULL));
  }

  static void createGroup(MpiComm comm, Group group, int tag, Cells result) {
    result.set(
        group.containsWorldRank(MpiComm.worldRank())
            ? comm.adopt(comm.get().createGroup(group, tag))
            : MPI_COMM_NULL);
  }

  static void free(Cells handle) {
    MpiComm comm = MpiComm.HANDLES.get(handle.get());
    try {
      MpiComm.HANDLES.getOwn(comm.handle).release();
    } catch (RuntimeException e) {
      throw MpiError.of(e, comm);
    }
    MpiComm.HANDLES.release(handle, 0);
  }

  private static void keepIf(boolean wanted, MpiComm parent, Communicator part, Cells result) {
    if (!wanted) {
      part.free();
    }
    result.set(wanted ? parent.adopt(part) : MPI_COMM_NULL);
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_COMM_SELF;
import static io.oriel.bindings.Abi.MPI_COMM_WORLD;

import io.oriel.Communicator;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A communicator that the program holds. */
final class MpiComm extends Subject {
  static final Handles<MpiComm> HANDLES = new Handles<>(Handles.Kind.COMMUNICATOR);
  static final MpiComm SELF = predefine(MPI_COMM_SELF, "MPI_COMM_SELF", null);

  private static volatile int worldRank;

  /** Null in MPI_COMM_SELF until its first use. */
  private volatile @Nullable Communicator communicator;

  /** The program's handle, and the matched messages that are still to be received. */
  private final AtomicInteger users = new AtomicInteger(1);

  private MpiComm(@Nullable Communicator communicator) {
    this.communicator = communicator;
  }

  static void open(Communicator world) {
    worldRank = world.rank();
    predefine(MPI_COMM_WORLD, "MPI_COMM_WORLD", world);
  }

  static int worldRank() {
    return worldRank;
  }

  Communicator get() {
    Communicator made = communicator;
    return made == null ? makeSelf() : made;
  }

  /** The handle of a communicator that was made from this one. */
  int adopt(Communicator child) {
    MpiComm comm = new MpiComm(child);
    comm.handler = handler;
    comm.handle = HANDLES.add(comm);
    return comm.handle;
  }

  void retain() {
    users.incrementAndGet();
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      get().free();
    }
  }

  @Override
  void rename(String name) {
    get().setName(name);
  }

  private synchronized Communicator makeSelf() {
    Communicator self = communicator;
    if (self == null) {
      Communicator world = Lifecycle.world();
      self = world.createGroup(world.group().include(worldRank), 0);
      self.setName(name);
      communicator = self;
    }
    return self;
  }

  private static MpiComm predefine(int handle, String name, @Nullable Communicator communicator) {
    MpiComm comm = new MpiComm(communicator);
    comm.handle = handle;
    comm.name = name;
    HANDLES.predefine(handle, comm);
    return comm;
  }
}

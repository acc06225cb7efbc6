package io.oriel.engine.local;

import io.oriel.engine.wire.Note;
import io.oriel.spi.MappedMemory;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Shared windows for ranks in one JVM, where no transport offers mapped memory. */
public final class LocalMemory implements MappedMemory {
  private final Map<Long, MemorySegment> offered = new ConcurrentHashMap<>();

  @Override
  public Offer create(long bytes, Arena arena) throws UnavailableException {
    MemorySegment backing;
    try {
      backing = Arena.ofAuto().allocate(bytes, 4096);
    } catch (OutOfMemoryError | IllegalArgumentException e) {
      throw new UnavailableException(
          bytes + " bytes cannot be allocated; raise -XX:MaxDirectMemorySize", e);
    }
    MemorySegment view = view(backing, arena);
    offered.put(backing.address(), backing);
    return new Offer() {
      @Override
      public MemorySegment memory() {
        return view;
      }

      @Override
      public byte[] descriptor() {
        return new Note.Writer().number(backing.address()).toBytes();
      }

      @Override
      public void close() {
        offered.remove(backing.address());
      }
    };
  }

  @Override
  public MemorySegment map(byte[] descriptor, Arena arena) throws UnavailableException {
    MemorySegment backing = offered.get(new Note.Reader(descriptor).number());
    if (backing == null) {
      throw new UnavailableException(
          "the ranks are separate processes; put oriel-transport-shm on the class path");
    }
    return view(backing, arena);
  }

  /** The memory is freed only after the last arena that sees it has closed. */
  @SuppressWarnings("ReachabilityFenceUsage") // The clean-up action exists only to hold it.
  private static MemorySegment view(MemorySegment backing, Arena arena) {
    return backing.reinterpret(arena, _ -> Reference.reachabilityFence(backing));
  }
}

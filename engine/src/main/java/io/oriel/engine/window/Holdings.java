package io.oriel.engine.window;

import io.oriel.engine.memory.Segments;
import io.oriel.spi.RemoteMemory;
import io.oriel.spi.RemoteMemory.Registration;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory and registrations that one window owns. Under the engine's lock. */
final class Holdings {
  private final List<Registration> registrations = new ArrayList<>();
  private final List<MemorySegment> registered = new ArrayList<>();

  private @Nullable Arena arena;

  /** Without the lock, while the window is being created. */
  @SuppressWarnings("MustBeClosedChecker") // It lives as long as the window: see release.
  Arena arena() {
    if (arena == null) {
      arena = Arena.ofShared();
    }
    return arena;
  }

  Registration register(RemoteMemory remote, MemorySegment memory) throws UnavailableException {
    Registration registration = remote.register(memory, true);
    registrations.add(registration);
    registered.add(memory);
    return registration;
  }

  /** Closing an arena does not stop DMA, so memory that stays registered is never freed. */
  void release() {
    boolean unreachable = true;
    for (Registration registration : registrations) {
      unreachable &= registration.deregister();
    }
    if (!unreachable) {
      Segments.leak(List.copyOf(registered));
      arena = null;
    }
    releaseMemory();
  }

  /** For when the transport has closed, and has ended its registrations itself. */
  void releaseMemory() {
    registrations.clear();
    registered.clear();
    if (arena != null) {
      try {
        arena.close();
      } catch (IllegalStateException inUse) {
        // A user's system call has the memory pinned.
        Segments.leak(arena);
      }
      arena = null;
    }
  }
}

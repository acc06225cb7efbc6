package io.oriel.transport.shm;

import io.oriel.spi.MappedMemory;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Window memory in /dev/shm. */
final class WindowMemory implements MappedMemory {
  /** Ranks reserve at the same time, so each looks again at what is left after this much. */
  private static final long RESERVATION_STEP = 64 << 20;

  @Override
  public Offer create(long bytes, Arena arena) throws UnavailableException {
    String host = Host.identity();
    SharedFile file = null;
    try {
      file = SharedFile.createIn(Host.SHM_DIRECTORY);
      for (long reserved = 0; reserved < bytes; reserved += RESERVATION_STEP) {
        checkRoom(bytes, reserved);
        file.reserve(reserved, Math.min(RESERVATION_STEP, bytes - reserved));
      }
      Offer offer = new FileOffer(file, file.reference(host), file.map(0, bytes, arena));
      file = null;
      return offer;
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot make %d bytes of shared memory in %s (%s); it must be a writable tmpfs with room"
              .formatted(bytes, Host.SHM_DIRECTORY, e.getMessage()),
          e);
    } finally {
      if (file != null) {
        file.close();
      }
    }
  }

  @Override
  public MemorySegment map(byte[] descriptor, Arena arena) throws UnavailableException {
    SharedFile.Reference reference = SharedFile.Reference.decode(descriptor);
    if (!reference.host().equals(Host.identity())) {
      throw new UnavailableException(
          "the memory belongs to another host, container or user; use rdma or tcp between them");
    }
    try (SharedFile file = SharedFile.open(reference)) {
      return file.map(0, reference.bytes(), arena);
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot map a peer's memory at %s (%s); ranks need access to each other's /proc entries"
              .formatted(reference.path(), e.getMessage()),
          e);
    }
  }

  private static void checkRoom(long bytes, long reserved)
      throws IOException, UnavailableException {
    long free = reserved + Host.SHM_DIRECTORY.toFile().getUsableSpace();
    if (bytes > free) {
      throw new UnavailableException(
          ("%d bytes of shared memory are needed, but %s has %d free; use a smaller window, or"
                  + " enlarge it (mount -o remount,size=SIZE, or Docker's --shm-size)")
              .formatted(bytes, Host.SHM_DIRECTORY, free));
    }
    long available = reserved + Host.availableMemory();
    if (bytes > available) {
      throw new UnavailableException(
          ("%d bytes of shared memory are needed, but only %d bytes of memory are available; use a"
                  + " smaller window, or give the job more memory")
              .formatted(bytes, available));
    }
  }

  private record FileOffer(SharedFile file, SharedFile.Reference reference, MemorySegment memory)
      implements Offer {
    @Override
    public byte[] descriptor() {
      return reference.encode();
    }

    @Override
    public void close() {
      file.close();
    }
  }
}

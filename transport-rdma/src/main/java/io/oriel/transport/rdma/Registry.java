package io.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvSge;
import io.oriel.spi.RemoteMemory.Registration;
import io.oriel.spi.Setting;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;

/** Registers a rank's memory within its limits, and releases what is left on close. */
final class Registry implements AutoCloseable {
  private static final int PAGE_BYTES = 4096;

  private final IbvPd pd;
  private final Limits limits;
  private final long memlockLimit;
  private final Counters.Counter registered;
  private final Set<Pinned> live = new HashSet<>();
  private final Arena buffers = Arena.ofShared();

  /** The transport's own memory, with local keys. Peers have no rights to it. */
  record Buffer(MemorySegment memory, KeyedRange range) {
    void describe(IbvSge entry, int offset, int length) {
      entry.setAddr(range.address(offset));
      entry.setLkey(range.key(offset));
      entry.setLength(length);
    }
  }

  Registry(IbvPd pd, Limits limits, long memlockLimit, Counters counters) {
    this.pd = pd;
    this.limits = limits;
    this.memlockLimit = memlockLimit;
    registered = counters.registeredBytes;
  }

  /** Memory that lasts until the registry closes. */
  MemorySegment allocate(int bytes) {
    return buffers.allocate(bytes, PAGE_BYTES);
  }

  Buffer buffer(int bytes) throws UnavailableException {
    MemorySegment memory = allocate(bytes);
    return new Buffer(memory, pin(memory, IbvMr.IBV_ACCESS_LOCAL_WRITE).range(IbvMr::getLkey));
  }

  Registration expose(MemorySegment memory, boolean writable) throws UnavailableException {
    if (KeyedRange.regionsFor(memory, limits.regionBytes()) > KeyedRange.MAX_REMOTE_KEYS) {
      throw refusal(
          memory,
          "that takes more than %d memory regions of %d bytes"
              .formatted(KeyedRange.MAX_REMOTE_KEYS, limits.regionBytes()),
          "raise " + Setting.RDMA_MAX_REGION.variable() + " or use smaller windows");
    }
    int writing =
        IbvMr.IBV_ACCESS_LOCAL_WRITE
            | IbvMr.IBV_ACCESS_REMOTE_WRITE
            | IbvMr.IBV_ACCESS_REMOTE_ATOMIC;
    return pin(memory, IbvMr.IBV_ACCESS_REMOTE_READ | (writable ? writing : 0));
  }

  private Pinned pin(MemorySegment memory, int access) throws UnavailableException {
    if (memory.byteSize() > limits.registeredBytes() - registered.getAsLong()) {
      String cap = Setting.RDMA_MAX_REGISTERED.variable();
      throw refusal(memory, cap + " is " + limits.registeredBytes(), "raise " + cap);
    }
    Pinned pinned = new Pinned(memory);
    live.add(pinned);
    registered.add(memory.byteSize());
    try {
      KeyedRange cuts = new KeyedRange(memory.address(), limits.regionBytes(), new int[0]);
      long offset = 0;
      while (offset < memory.byteSize()) {
        long length = Math.min(cuts.contiguous(offset), memory.byteSize() - offset);
        pinned.regions.add(
            ForeignProvider.VERBS
                .regMr(pd, memory.asSlice(offset, length), access)
                .execute()
                .getMr());
        offset += length;
      }
      return pinned;
    } catch (IOException e) {
      pinned.deregister();
      throw refusal(memory, String.valueOf(e.getMessage()), "raise the limit with ulimit -l");
    }
  }

  private UnavailableException refusal(MemorySegment memory, String cause, String remedy) {
    return new UnavailableException(
        "cannot register %d bytes for RDMA: %s (%d bytes are registered, and the memlock limit is %s); %s"
            .formatted(
                memory.byteSize(),
                cause,
                registered.getAsLong(),
                memlockLimit == Long.MAX_VALUE ? "unlimited" : memlockLimit + " bytes",
                remedy));
  }

  /** Leaks the buffers if the device may still reach any memory. */
  @Override
  public void close() {
    List.copyOf(live).forEach(Pinned::deregister);
    if (live.isEmpty()) {
      buffers.close();
    }
  }

  private final class Pinned implements Registration {
    private final MemorySegment memory;
    private final List<IbvMr> regions = new ArrayList<>();

    Pinned(MemorySegment memory) {
      this.memory = memory;
    }

    KeyedRange range(ToIntFunction<IbvMr> key) {
      return new KeyedRange(
          memory.address(), limits.regionBytes(), regions.stream().mapToInt(key).toArray());
    }

    @Override
    public byte[] descriptor() {
      return range(IbvMr::getRkey).encode();
    }

    @Override
    public boolean deregister() {
      regions.removeIf(Pinned::release);
      if (regions.isEmpty() && live.remove(this)) {
        registered.add(-memory.byteSize());
      }
      return regions.isEmpty();
    }

    private static boolean release(IbvMr region) {
      try {
        region.deregMr().execute();
        return true;
      } catch (IOException stillRegistered) {
        return false;
      }
    }
  }
}

package io.oriel.engine.rma;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.wire.Wait;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory that an agent serves: regions at disjoint offsets, kept sorted. */
public final class ExposedMemory {
  /** Heap arrays have no address, so they get offsets above any that native memory can have. */
  private static final long FIRST_HEAP_OFFSET = 1L << 62;

  /** One region, or a view of several that adjoin. */
  static final class Extent {
    final long base;
    final long size;
    final MemorySegment memory;
    private final Extent[] regions;
    private final Runnable transferEnded = this::endTransfer;

    /** Those that are still reading or writing this region. */
    private int transfers;

    Extent(long base, MemorySegment memory, Extent... parts) {
      this.base = base;
      this.size = memory.byteSize();
      this.memory = memory;
      this.regions = parts.length == 0 ? new Extent[] {this} : parts;
    }

    /** Holds off detach until the result has been run. */
    Runnable beginTransfer() {
      count(1);
      return transferEnded;
    }

    private void endTransfer() {
      count(-1);
    }

    private void count(int change) {
      for (Extent region : regions) {
        region.transfers += change;
      }
    }

    private boolean holds(long offset, long bytes) {
      return offset >= base && bytes >= 0 && bytes <= size - (offset - base);
    }

    /** One view can guard only one lifetime. Heap regions never adjoin. */
    private boolean continues(Extent before) {
      return base == before.base + before.size
          && (memory.scope().equals(before.memory.scope())
              || (Segments.isPermanent(memory) && Segments.isPermanent(before.memory)));
    }
  }

  private final List<Extent> extents = new ArrayList<>(1);

  /** In place of the list, in a window that is not dynamic. */
  private @Nullable Extent whole;

  /** The latest view of several regions, kept so that repeating an access allocates nothing. */
  private @Nullable Extent joined;

  private long nextHeapOffset = FIRST_HEAP_OFFSET;

  /** A window that starts at offset 0. */
  public static ExposedMemory of(MemorySegment memory) {
    ExposedMemory exposed = new ExposedMemory();
    exposed.whole = new Extent(0, memory);
    return exposed;
  }

  /** Returns the region's offset. */
  public long attach(MemorySegment memory) {
    if (memory.byteSize() == 0) {
      return memory.address();
    }
    long base = memory.isNative() ? memory.address() : nextHeapOffset;
    int index = floor(base) + 1;
    List<Extent> neighbours =
        memory.isNative()
            ? extents.subList(Math.max(0, index - 1), Math.min(extents.size(), index + 1))
            : extents;
    for (Extent other : neighbours) {
      if (other.memory.asOverlappingSlice(memory).isPresent()) {
        throw new OrielException(
            ErrorClass.RMA_ATTACH,
            "these %d bytes overlap the %d attached at offset %d"
                .formatted(memory.byteSize(), other.memory.byteSize(), other.base));
      }
    }
    if (!memory.isNative()) {
      nextHeapOffset += (memory.byteSize() + 127) & -64;
    }
    extents.add(index, new Extent(base, memory));
    return base;
  }

  /** Waits for transfers that have begun. */
  public void detach(MemorySegment memory, Peers peers) {
    if (memory.byteSize() == 0) {
      return;
    }
    Extent extent =
        memory.isNative()
            ? find(memory.address(), 0)
            : extents.stream().filter(each -> each.memory.equals(memory)).findAny().orElse(null);
    if (extent == null || !extent.memory.equals(memory)) {
      throw new OrielException(ErrorClass.RMA_ATTACH, "no attached region starts at " + memory);
    }
    extents.remove(floor(extent.base));
    joined = null;
    peers
        .waitFor("the last transfers to a region", Wait.ANY_PEER)
        .until(() -> extent.transfers == 0);
  }

  /** The memory that holds all of these bytes. */
  @Nullable Extent find(long offset, long bytes) {
    if (whole != null) {
      return whole.holds(offset, bytes) ? whole : null;
    }
    int index = floor(offset);
    if (index < 0) {
      return null;
    }
    Extent extent = extents.get(index);
    return extent.holds(offset, bytes) ? extent : join(index, offset, bytes);
  }

  private @Nullable Extent join(int first, long offset, long bytes) {
    if (joined == null || !joined.holds(offset, bytes)) {
      Extent start = extents.get(first);
      long size = start.size;
      int end = first + 1;
      while (size - (offset - start.base) < bytes
          && end < extents.size()
          && extents.get(end).continues(extents.get(end - 1))) {
        size += extents.get(end++).size;
      }
      if (end == first + 1) {
        return null;
      }
      Extent[] parts = extents.subList(first, end).toArray(Extent[]::new);
      joined = new Extent(start.base, start.memory.reinterpret(size), parts);
    }
    return joined.holds(offset, bytes) ? joined : null;
  }

  /** The last region that starts at or before the offset, or -1. */
  private int floor(long offset) {
    int low = 0;
    int high = extents.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (extents.get(middle).base <= offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - 1;
  }
}

package io.oriel.engine.rma;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.wire.Wait;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory that an agent serves: regions at disjoint offsets, kept sorted. */
public final class ExposedMemory {
  /** Heap arrays have no address, so they get offsets above any that native memory can have. */
  private static final long FIRST_HEAP_OFFSET = 1L << 62;

  /** One segment, and the transfers that are still reading or writing it. */
  static final class Extent {
    final long base;
    final long size;
    final MemorySegment memory;
    int transfers;
    final Runnable transferEnded = () -> transfers--;

    Extent(long base, MemorySegment memory) {
      this.base = base;
      this.size = memory.byteSize();
      this.memory = memory;
    }
  }

  private final List<Extent> extents = new ArrayList<>(1);

  /** In place of the list, in a window that is not dynamic. */
  private @Nullable Extent whole;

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
    peers
        .waitFor("the last transfers to a region", Wait.ANY_PEER)
        .until(() -> extent.transfers == 0);
  }

  /** The region that holds all of these bytes. */
  @Nullable Extent find(long offset, long bytes) {
    Extent extent = whole;
    if (extent == null) {
      int index = floor(offset);
      extent = index < 0 ? null : extents.get(index);
    }
    return extent != null && (offset | bytes) >= 0 && bytes <= extent.size - (offset - extent.base)
        ? extent
        : null;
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

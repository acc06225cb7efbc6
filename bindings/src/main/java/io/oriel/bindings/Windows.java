package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_DISP;
import static io.oriel.bindings.Abi.MPI_ERR_RMA_ATTACH;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;
import static io.oriel.bindings.Abi.MPI_WIN_FLAVOR_ALLOCATE;
import static io.oriel.bindings.Abi.MPI_WIN_FLAVOR_CREATE;
import static io.oriel.bindings.Abi.MPI_WIN_FLAVOR_DYNAMIC;
import static io.oriel.bindings.Abi.MPI_WIN_FLAVOR_SHARED;

import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.stream.IntStream;

/** The calls that make, describe and free windows. */
final class Windows {
  private Windows() {}

  static void create(
      long base, long bytes, long unit, Map<String, String> hints, MpiComm comm, Cells result) {
    Window window = comm.get().createWindow(Native.slice(base, bytes), options(unit, hints));
    result.set(MpiWindow.adopt(window, base, MPI_WIN_FLAVOR_CREATE));
  }

  static void allocate(
      long bytes, long unit, Map<String, String> hints, MpiComm comm, Cells base, Cells result) {
    Window window = comm.get().allocateWindow(bytes, options(unit, hints));
    base.set(window.local().address());
    result.set(MpiWindow.adopt(window, base.get(), MPI_WIN_FLAVOR_ALLOCATE));
  }

  static void allocateShared(
      long bytes, long unit, Map<String, String> hints, MpiComm comm, Cells base, Cells result) {
    Window window = comm.get().allocateSharedWindow(bytes, options(unit, hints));
    base.set(window.local().address());
    result.set(MpiWindow.adopt(window, base.get(), MPI_WIN_FLAVOR_SHARED));
  }

  static void createDynamic(Map<String, String> hints, MpiComm comm, Cells result) {
    Window window = comm.get().createDynamicWindow(options(1, hints));
    result.set(MpiWindow.adopt(window, 0, MPI_WIN_FLAVOR_DYNAMIC));
  }

  /** MPI_PROC_NULL stands for the lowest rank that has any memory. */
  static void sharedQuery(MpiWindow win, int rank, Cells bytes, Cells unit, Cells base) {
    Window window = win.window;
    int owner =
        rank != MPI_PROC_NULL
            ? rank
            : IntStream.range(0, window.group().size())
                .filter(each -> window.sharedQuery(each).byteSize() > 0)
                .findFirst()
                .orElse(0);
    MemorySegment memory = window.sharedQuery(owner);
    bytes.set(memory.byteSize());
    unit.set(window.displacementUnit(owner));
    base.set(memory.byteSize() == 0 ? 0 : memory.address());
  }

  static void attach(MpiWindow win, long base, long bytes) {
    MemorySegment memory = Native.slice(base, bytes);
    win.window.attach(memory);
    if (bytes == 0) {
      win.emptyAttached.merge(base, 1, Integer::sum);
    } else {
      win.attached.put(base, memory);
    }
  }

  static void detach(MpiWindow win, long base) {
    MemorySegment memory = win.attached.get(base);
    boolean isEmpty = win.emptyAttached.containsKey(base);
    win.window.detach(isEmpty || memory == null ? MemorySegment.NULL : memory);
    if (isEmpty) {
      win.emptyAttached.computeIfPresent(base, (_, count) -> count == 1 ? null : count - 1);
    } else if (win.attached.remove(base) == null) {
      throw new MpiError(MPI_ERR_RMA_ATTACH, "no attached region starts at %#x".formatted(base));
    }
  }

  /** The handle stays valid while the attributes' delete callbacks run. */
  static void free(Cells handle) {
    MpiWindow win = MpiWindow.HANDLES.get(handle.get());
    try {
      win.window.free();
    } catch (RuntimeException e) {
      throw MpiError.of(e, win);
    }
    MpiWindow.HANDLES.release(handle, 0);
  }

  static void group(MpiWindow win, Cells group) {
    group.set(Groups.adopt(win.window.group()));
  }

  static void info(MpiWindow win, Cells result) {
    Infos.dup(win.window.info(), result);
  }

  static void setInfo(MpiWindow win, Map<String, String> hints) {
    win.window.setInfo(hints);
  }

  private static WindowOptions options(long unit, Map<String, String> hints) {
    if (unit != (int) unit) {
      throw new MpiError(
          MPI_ERR_DISP,
          "the displacement unit is %d, and the limit is %d".formatted(unit, Integer.MAX_VALUE));
    }
    return new WindowOptions(WindowOptions.defaults().name(), (int) unit, hints);
  }
}

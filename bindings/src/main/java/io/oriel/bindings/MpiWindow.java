package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_WIN_UNIFIED;

import io.oriel.AttributeKey;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A window that the program holds. */
final class MpiWindow extends Subject {
  static final Handles<MpiWindow> HANDLES = new Handles<>(Handles.Kind.WINDOW);

  final Window window;

  /** The values of the keys from MPI_WIN_BASE to MPI_WIN_MODEL, where C can point to them. */
  final MemorySegment attributes;

  /** By address, because MPI_Win_detach gives no size. */
  final Map<Long, MemorySegment> attached = new ConcurrentHashMap<>();

  /** The number of empty regions at an address, which another region may have too. */
  final Map<Long, Integer> emptyAttached = new ConcurrentHashMap<>();

  private MpiWindow(Window window, long base, int flavor) {
    this.window = window;
    int rank = window.rank();
    this.attributes =
        Native.longs(
            base,
            window.displacementUnit(rank),
            window.attribute(AttributeKey.SIZE).orElseThrow(),
            flavor,
            MPI_WIN_UNIFIED);
  }

  static int adopt(Window window, long base, int flavor) {
    MpiWindow win = new MpiWindow(window, base, flavor);
    win.handle = HANDLES.add(win);
    return win.handle;
  }

  @Override
  void rename(String name) {
    window.setName(name);
  }
}

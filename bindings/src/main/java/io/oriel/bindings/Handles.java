package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_COMM_NULL;
import static io.oriel.bindings.Abi.MPI_DATATYPE_NULL;
import static io.oriel.bindings.Abi.MPI_ERRHANDLER_NULL;
import static io.oriel.bindings.Abi.MPI_ERR_COMM;
import static io.oriel.bindings.Abi.MPI_ERR_ERRHANDLER;
import static io.oriel.bindings.Abi.MPI_ERR_GROUP;
import static io.oriel.bindings.Abi.MPI_ERR_INFO;
import static io.oriel.bindings.Abi.MPI_ERR_KEYVAL;
import static io.oriel.bindings.Abi.MPI_ERR_NO_MEM;
import static io.oriel.bindings.Abi.MPI_ERR_REQUEST;
import static io.oriel.bindings.Abi.MPI_ERR_TYPE;
import static io.oriel.bindings.Abi.MPI_ERR_WIN;
import static io.oriel.bindings.Abi.MPI_GROUP_NULL;
import static io.oriel.bindings.Abi.MPI_INFO_NULL;
import static io.oriel.bindings.Abi.MPI_KEYVAL_INVALID;
import static io.oriel.bindings.Abi.MPI_MESSAGE_NULL;
import static io.oriel.bindings.Abi.MPI_REQUEST_NULL;
import static io.oriel.bindings.Abi.MPI_WIN_NULL;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one kind that the program holds. A handle is a predefined constant, or 31 bits of
 * kind, generation and slot, so a freed or foreign one is very likely to be noticed. Lookups take
 * no lock: the program orders its use of a handle after the call that made it.
 */
final class Handles<T> {
  /** Each has a table. There can be 16. */
  enum Kind {
    COMMUNICATOR("communicator", MPI_ERR_COMM, MPI_COMM_NULL),
    WINDOW("window", MPI_ERR_WIN, MPI_WIN_NULL),
    DATATYPE("datatype", MPI_ERR_TYPE, MPI_DATATYPE_NULL),
    GROUP("group", MPI_ERR_GROUP, MPI_GROUP_NULL),
    INFO("info object", MPI_ERR_INFO, MPI_INFO_NULL),
    HANDLER("error handler", MPI_ERR_ERRHANDLER, MPI_ERRHANDLER_NULL),
    REQUEST("request", MPI_ERR_REQUEST, MPI_REQUEST_NULL),
    MESSAGE("message", MPI_ERR_REQUEST, MPI_MESSAGE_NULL),
    KEY("attribute key", MPI_ERR_KEYVAL, MPI_KEYVAL_INVALID);

    private final String noun;
    private final int errorCode;
    private final int none;

    Kind(String noun, int errorCode, int none) {
      this.noun = noun;
      this.errorCode = errorCode;
      this.none = none;
    }
  }

  private record Slot<T>(int handle, T value) {}

  private static final int PREDEFINED = 1024;
  private static final int SLOTS = 1 << 22;
  private static final int GENERATIONS = 1 << 5;

  private final Kind kind;
  private final ArrayDeque<Integer> freed = new ArrayDeque<>();
  private volatile @Nullable Slot<T>[] slots;
  private int unused = PREDEFINED;

  @SuppressWarnings("unchecked")
  Handles(Kind kind) {
    this.kind = kind;
    this.slots = (Slot<T>[]) new Slot<?>[2 * PREDEFINED];
  }

  static boolean isPredefined(long handle) {
    return handle < PREDEFINED;
  }

  @Nullable T find(long handle) {
    @Nullable Slot<T>[] all = slots;
    int index = (int) handle & (SLOTS - 1);
    Slot<T> slot = index < all.length ? all[index] : null;
    return slot != null && slot.handle == handle ? slot.value : null;
  }

  T get(long handle) {
    T value = find(handle);
    if (value == null) {
      throw invalid(handle);
    }
    return value;
  }

  synchronized void predefine(int handle, T value) {
    slots[handle] = new Slot<>(handle, value);
  }

  @SuppressWarnings("EnumOrdinal") // Any numbering would do: handles are never stored.
  synchronized int add(T value) {
    int generation = 0;
    int index;
    if (!freed.isEmpty()) {
      int previous = freed.removeFirst();
      index = previous % SLOTS;
      generation = (previous / SLOTS + 1) % GENERATIONS;
    } else if (unused < SLOTS) {
      index = unused++;
    } else {
      throw new MpiError(
          MPI_ERR_NO_MEM,
          "%d %s handles are in use, which is the limit".formatted(SLOTS - PREDEFINED, kind.noun));
    }
    if (index == slots.length) {
      slots = Arrays.copyOf(slots, 2 * index);
    }
    int handle = (kind.ordinal() * GENERATIONS + generation) * SLOTS + index;
    slots[index] = new Slot<>(handle, value);
    return handle;
  }

  /** Forgets the handle unless it is predefined, and leaves the null handle in its place. */
  synchronized void release(Cells handles, int index) {
    long handle = handles.get(index);
    get(handle);
    if (!isPredefined(handle)) {
      slots[(int) handle % SLOTS] = null;
      freed.addLast((int) handle);
    }
    handles.set(index, kind.none);
  }

  /** The object of a handle that the program may free. */
  T getOwn(long handle) {
    T value = get(handle);
    if (isPredefined(handle)) {
      throw new MpiError(kind.errorCode, "a predefined " + kind.noun + " cannot be freed");
    }
    return value;
  }

  private MpiError invalid(long handle) {
    return new MpiError(
        kind.errorCode,
        handle == kind.none
            ? "the " + kind.noun + " is the null handle"
            : "%#x is no %s, or has been freed".formatted(handle, kind.noun));
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ANY_SOURCE;
import static io.oriel.bindings.Abi.MPI_APPNUM;
import static io.oriel.bindings.Abi.MPI_ERR_KEYVAL;
import static io.oriel.bindings.Abi.MPI_LASTUSEDCODE;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;
import static io.oriel.bindings.Abi.MPI_SUCCESS;
import static io.oriel.bindings.Abi.MPI_TAG_UB;
import static io.oriel.bindings.Abi.MPI_UNIVERSE_SIZE;
import static io.oriel.bindings.Abi.MPI_WIN_BASE;
import static io.oriel.bindings.Abi.MPI_WIN_MODEL;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.AttributeKey;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Attributes of windows, and the job's predefined ones, as each language sees them. */
final class Attributes {
  /**
   * What the program stored. C sees a pointer to what Fortran stored, and Fortran sees the address
   * that C stored.
   *
   * @param cell holds the bits, if they came from Fortran
   */
  private record Value(int window, int keyval, long bits, @Nullable MemorySegment cell) {
    long seenFrom(boolean fortran) {
      return fortran || cell == null ? bits : cell.address();
    }
  }

  /** A key's delete callback, which is 0 for none. */
  private record Callback(long function, long extraState, boolean fortran) {}

  private static final Handles<AttributeKey<Value>> KEYS = new Handles<>(Handles.Kind.KEY);

  /** The values of the keys from MPI_TAG_UB to MPI_LASTUSEDCODE. MPI_APPNUM's is not used. */
  private static final MemorySegment OF_JOB =
      Native.longs(Integer.MAX_VALUE, MPI_ANY_SOURCE, MPI_PROC_NULL, 0, 0, 0);

  private Attributes() {}

  /** No call duplicates a window, so the copy callback can never run. */
  static void createKey(
      long ignoredCopy, long delete, Cells keyval, long extraState, boolean fortran) {
    Callback callback = new Callback(delete, extraState, fortran);
    keyval.set(
        KEYS.add(
            AttributeKey.create(
                "keyval", (_, _) -> Optional.empty(), Attributes::runDelete, callback)));
  }

  /** Values that are still set keep the key's callback. */
  static void freeKey(Cells keyval) {
    KEYS.release(keyval, 0);
  }

  static void set(MpiWindow win, int keyval, long bits, boolean fortran) {
    win.window.setAttribute(
        ownKey(keyval), new Value(win.handle, keyval, bits, fortran ? Native.longs(bits) : null));
  }

  static void get(MpiWindow win, int keyval, Cells result, Cells flag, boolean fortran) {
    if (isOfWindow(keyval)) {
      giveCell(win.attributes, keyval - MPI_WIN_BASE, fortran || keyval == MPI_WIN_BASE, result);
      flag.set(true);
    } else {
      Optional<Value> value = win.window.attribute(KEYS.get(keyval));
      value.ifPresent(present -> result.set(present.seenFrom(fortran)));
      flag.set(value.isPresent());
    }
  }

  static void delete(MpiWindow win, int keyval) {
    win.window.deleteAttribute(ownKey(keyval));
  }

  static void getOfJob(MpiComm ignored, int keyval, Cells result, Cells flag, boolean fortran) {
    if (keyval < MPI_TAG_UB || keyval > MPI_UNIVERSE_SIZE) {
      throw new MpiError(MPI_ERR_KEYVAL, keyval + " is not a predefined key of communicators");
    }
    boolean known = keyval != MPI_APPNUM && keyval != MPI_UNIVERSE_SIZE;
    if (known) {
      OF_JOB.setAtIndex(JAVA_LONG, MPI_LASTUSEDCODE - MPI_TAG_UB, ErrorCodes.last());
      giveCell(OF_JOB, keyval - MPI_TAG_UB, fortran, result);
    }
    flag.set(known);
  }

  /** The byte order is little-endian, so C can read a cell as an int. */
  private static void giveCell(MemorySegment cells, long index, boolean byValue, Cells result) {
    result.set(byValue ? cells.getAtIndex(JAVA_LONG, index) : cells.address() + index * Long.BYTES);
  }

  private static boolean isOfWindow(int keyval) {
    return keyval >= MPI_WIN_BASE && keyval <= MPI_WIN_MODEL;
  }

  private static AttributeKey<Value> ownKey(int keyval) {
    if (isOfWindow(keyval)) {
      throw new MpiError(MPI_ERR_KEYVAL, "a predefined attribute cannot be changed");
    }
    return KEYS.get(keyval);
  }

  private static void runDelete(Value value, Callback callback) {
    if (callback.function == 0) {
      return;
    }
    long seen = value.seenFrom(callback.fortran);
    int code =
        callback.fortran
            ? Native.callByReference(
                callback.function,
                value.window,
                value.keyval,
                seen,
                callback.extraState,
                MPI_SUCCESS)
            : (int)
                Native.call(
                    callback.function, value.window, value.keyval, seen, callback.extraState);
    if (code != MPI_SUCCESS) {
      throw new MpiError(code, "an attribute's delete callback returned " + code);
    }
  }
}

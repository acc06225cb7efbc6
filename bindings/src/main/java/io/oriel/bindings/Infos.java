package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_ERR_INFO_KEY;
import static io.oriel.bindings.Abi.MPI_ERR_INFO_NOKEY;
import static io.oriel.bindings.Abi.MPI_ERR_INFO_VALUE;
import static io.oriel.bindings.Abi.MPI_INFO_ENV;
import static io.oriel.bindings.Abi.MPI_INFO_NULL;
import static io.oriel.bindings.Abi.MPI_MAX_INFO_KEY;
import static io.oriel.bindings.Abi.MPI_MAX_INFO_VAL;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Info objects. Each is a synchronized map that keeps its keys in order. */
final class Infos {
  static final Handles<Map<String, String>> HANDLES = new Handles<>(Handles.Kind.INFO);

  static {
    HANDLES.predefine(MPI_INFO_ENV, copy(Map.of()));
  }

  private Infos() {}

  static Map<String, String> hints(long handle) {
    return handle == MPI_INFO_NULL ? Map.of() : copy(HANDLES.get(handle));
  }

  static void create(Cells result) {
    dup(Map.of(), result);
  }

  static void dup(Map<String, String> info, Cells result) {
    result.set(HANDLES.add(copy(info)));
  }

  static void free(Cells info) {
    HANDLES.getOwn(info.get());
    HANDLES.release(info, 0);
  }

  static void set(Map<String, String> info, Text key, Text value) {
    info.put(readKey(key), read(value, "value", MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE));
  }

  static void delete(Map<String, String> info, Text key) {
    if (info.remove(readKey(key)) == null) {
      throw new MpiError(MPI_ERR_INFO_NOKEY, "there is no key \"" + readKey(key) + "\"");
    }
  }

  static void get(Map<String, String> info, Text key, int limit, Text value, Cells flag) {
    String found = find(info, key, flag);
    if (found != null) {
      value.write(found, nonNegative(limit));
    }
  }

  /** The length counts C's NUL, both on the way in and on the way out. */
  static void getString(Map<String, String> info, Text key, Cells length, Text value, Cells flag) {
    String found = find(info, key, flag);
    if (found != null) {
      int terminator = value.isFortran() ? 0 : 1;
      int room = nonNegative((int) length.get());
      if (room > 0) {
        value.write(found, room - terminator);
      }
      length.set((long) found.getBytes(UTF_8).length + terminator);
    }
  }

  static void valueLength(Map<String, String> info, Text key, Cells length, Cells flag) {
    String found = find(info, key, flag);
    if (found != null) {
      length.set(found.getBytes(UTF_8).length);
    }
  }

  static void keyCount(Map<String, String> info, Cells count) {
    count.set(info.size());
  }

  static void key(Map<String, String> info, int index, Text key) {
    String[] keys = info.keySet().toArray(new String[0]);
    if (index < 0 || index >= keys.length) {
      throw new MpiError(MPI_ERR_ARG, "there is no key %d among %d".formatted(index, keys.length));
    }
    key.fill(keys[index], MPI_MAX_INFO_KEY);
  }

  private static Map<String, String> copy(Map<String, String> info) {
    Map<String, String> entries = new LinkedHashMap<>();
    // A synchronized map holds its lock throughout forEach, but not for an iterator.
    info.forEach(entries::put);
    return Collections.synchronizedMap(entries);
  }

  private static @Nullable String find(Map<String, String> info, Text key, Cells flag) {
    String found = info.get(readKey(key));
    flag.set(found != null);
    return found;
  }

  private static String readKey(Text text) {
    String key = read(text, "key", MPI_MAX_INFO_KEY - 1, MPI_ERR_INFO_KEY);
    if (key.isEmpty()) {
      throw new MpiError(MPI_ERR_INFO_KEY, "the key is empty");
    }
    return key;
  }

  private static String read(Text text, String what, int limit, int errorCode) {
    String value = text.isFortran() ? text.read().strip() : text.read();
    int bytes = value.getBytes(UTF_8).length;
    if (bytes > limit) {
      throw new MpiError(
          errorCode, "the %s has %d bytes, and the limit is %d".formatted(what, bytes, limit));
    }
    return value;
  }

  private static int nonNegative(int length) {
    if (length < 0) {
      throw new MpiError(MPI_ERR_ARG, "the length is " + length + ", below 0");
    }
    return length;
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERR_ARG;
import static io.oriel.bindings.Abi.MPI_ERR_LASTCODE;
import static io.oriel.bindings.Abi.MPI_MAX_ERROR_STRING;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Error classes, codes and their strings. Each of Oriel's own codes is its class. */
final class ErrorCodes {
  private record Added(int errorClass, String text) {}

  private record Latest(int code, String message) {}

  private static final Map<Integer, Added> ADDED = new ConcurrentHashMap<>();
  private static final AtomicInteger LAST = new AtomicInteger(MPI_ERR_LASTCODE);
  private static final ThreadLocal<Latest> LATEST =
      ThreadLocal.withInitial(() -> new Latest(-1, ""));

  private ErrorCodes() {}

  /** Keeps the message for this thread's next MPI_Error_string. */
  static void remember(int code, String message) {
    LATEST.set(new Latest(code, message));
  }

  static int last() {
    return LAST.get();
  }

  /** For example MPI_ERR_RANK. */
  static String name(int code) {
    String text = Abi.errorText(code);
    return text.isEmpty() ? "error code " + code : text.substring(0, text.indexOf(':'));
  }

  static void errorClass(int code, Cells result) {
    result.set(describe(code).errorClass);
  }

  static void text(int code, Text result, Cells length) {
    Latest latest = LATEST.get();
    String text =
        latest.code == code && !ADDED.containsKey(code)
            ? name(code) + ": " + latest.message
            : describe(code).text;
    length.set(result.fill(text, MPI_MAX_ERROR_STRING));
  }

  static void addClass(Cells result) {
    int code = LAST.incrementAndGet();
    ADDED.put(code, new Added(code, ""));
    result.set(code);
  }

  static void addCode(int errorClass, Cells result) {
    Added added = new Added(describe(errorClass).errorClass, "");
    int code = LAST.incrementAndGet();
    ADDED.put(code, added);
    result.set(code);
  }

  static void addText(int code, Text text) {
    if (!ADDED.containsKey(code)) {
      throw new MpiError(MPI_ERR_ARG, code + " is not an error code that the program added");
    }
    ADDED.put(code, new Added(describe(code).errorClass, text.read()));
  }

  private static Added describe(int code) {
    Added added = ADDED.get(code);
    if (added == null && Abi.errorText(code).isEmpty()) {
      throw new MpiError(MPI_ERR_ARG, code + " is not an error code");
    }
    return added == null ? new Added(code, Abi.errorText(code)) : added;
  }
}

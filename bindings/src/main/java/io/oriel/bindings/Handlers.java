package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ERRHANDLER_NULL;
import static io.oriel.bindings.Abi.MPI_ERRORS_ABORT;
import static io.oriel.bindings.Abi.MPI_ERRORS_ARE_FATAL;
import static io.oriel.bindings.Abi.MPI_ERRORS_RETURN;
import static io.oriel.bindings.Abi.MPI_ERR_ARG;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Error handlers. A function has one handle for good, so freeing needs no count of its users. */
final class Handlers {
  static final class Handler {
    /** The kind of object that it can be set on. */
    final Class<? extends Subject> serves;

    /** The program's, or 0 in a predefined handler. */
    private final long function;

    int handle;

    private Handler(Class<? extends Subject> serves, long function) {
      this.serves = serves;
      this.function = function;
    }

    void invoke(Subject subject, MpiError error) {
      if (function != 0) {
        Native.callByReference(function, subject.handle, error.code);
      } else if (handle != MPI_ERRORS_RETURN) {
        String message = "%s (%s)".formatted(error, ErrorCodes.name(error.code));
        Lifecycle.die(new MpiError(error.code, message, subject, error.getCause()), 1);
      }
    }
  }

  static final Handles<Handler> HANDLES = new Handles<>(Handles.Kind.HANDLER);
  static final Handler FATAL = predefine(MPI_ERRORS_ARE_FATAL);

  private static final Map<List<Object>, Handler> BY_FUNCTION = new ConcurrentHashMap<>();

  static {
    predefine(MPI_ERRORS_ABORT);
    predefine(MPI_ERRORS_RETURN);
  }

  private Handlers() {}

  static void createForWindows(long function, Cells result) {
    result.set(create(MpiWindow.class, function).handle);
  }

  static void createForCommunicators(long function, Cells result) {
    result.set(create(MpiComm.class, function).handle);
  }

  static void free(Cells handler) {
    HANDLES.get(handler.get());
    handler.set(MPI_ERRHANDLER_NULL);
  }

  private static Handler create(Class<? extends Subject> serves, long function) {
    if (function == 0) {
      throw new MpiError(MPI_ERR_ARG, "the handler's function is NULL");
    }
    return BY_FUNCTION.computeIfAbsent(
        List.of(serves, function),
        _ -> {
          Handler handler = new Handler(serves, function);
          handler.handle = HANDLES.add(handler);
          return handler;
        });
  }

  private static Handler predefine(int handle) {
    Handler handler = new Handler(Subject.class, 0);
    handler.handle = handle;
    HANDLES.predefine(handle, handler);
    return handler;
  }
}

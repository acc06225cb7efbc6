package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_COMM_NULL;
import static io.oriel.bindings.Abi.MPI_ERR_ERRHANDLER;
import static io.oriel.bindings.Abi.MPI_MAX_OBJECT_NAME;
import static io.oriel.bindings.Abi.MPI_WIN_NULL;

/** The calls that windows and communicators have in common. */
final class Subjects {
  private Subjects() {}

  static void windowName(long handle, Text name, Cells length) {
    String text = handle == MPI_WIN_NULL ? "MPI_WIN_NULL" : MpiWindow.HANDLES.get(handle).name;
    length.set(name.fill(text, MPI_MAX_OBJECT_NAME));
  }

  static void commName(long handle, Text name, Cells length) {
    String text = handle == MPI_COMM_NULL ? "MPI_COMM_NULL" : MpiComm.HANDLES.get(handle).name;
    length.set(name.fill(text, MPI_MAX_OBJECT_NAME));
  }

  static void setName(Subject subject, Text name) {
    String given = name.read().stripTrailing();
    subject.rename(given.isEmpty() ? "unnamed" : given);
    subject.name = given;
  }

  static void handler(Subject subject, Cells handler) {
    handler.set(subject.handler.handle);
  }

  static void setHandler(Subject subject, Handlers.Handler handler) {
    if (!handler.serves.isInstance(subject)) {
      throw new MpiError(MPI_ERR_ERRHANDLER, "the handler was made for another kind of object");
    }
    subject.handler = handler;
  }

  static void callHandler(Subject subject, int code) {
    subject.handler.invoke(subject, new MpiError(code, "the program called an error handler"));
  }
}

package io.oriel.bindings;

/** What has a name and an error handler: a window or a communicator. */
abstract sealed class Subject permits MpiComm, MpiWindow {
  /** Written once, before the program has the handle. */
  int handle;

  volatile Handlers.Handler handler = Handlers.FATAL;
  volatile String name = "";

  /** Passes the name on, for messages and metrics. */
  abstract void rename(String name);
}

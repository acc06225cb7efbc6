package io.oriel;

/** An open access epoch, for try-with-resources. A window reuses these objects. */
public interface Epoch extends AutoCloseable {
  /** Calls {@code unlock}, {@code unlockAll} or {@code complete}, if the epoch is still open. */
  @Override
  void close();
}

package io.oriel;

/**
 * An open access epoch, for try-with-resources. A window reuses these objects, so one that is
 * closed again later ends the epoch of its kind that is open then.
 */
public interface Epoch extends AutoCloseable {
  /** Calls {@code unlock}, {@code unlockAll} or {@code complete}, if the epoch is still open. */
  @Override
  void close();
}

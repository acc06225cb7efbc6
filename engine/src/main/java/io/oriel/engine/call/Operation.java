package io.oriel.engine.call;

/** Work that completes in the background. */
public interface Operation {
  Operation DONE = () -> true;

  /** With the lock held. Once true, always true. */
  boolean isDone();

  /** Once done, without the lock, any number of times: delivers the result or throws the error. */
  default void collect() {}

  /** Throws if only the calling thread could collect. */
  default void checkPortable() {}
}

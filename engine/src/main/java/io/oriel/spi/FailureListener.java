package io.oriel.spi;

/** Hears of failed ranks. It may be called from any thread, more than once, and does not block. */
@FunctionalInterface
public interface FailureListener {
  /** The reason completes the sentence "rank N failed: ...". */
  void rankFailed(int rank, String reason);
}

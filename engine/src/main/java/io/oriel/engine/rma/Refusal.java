package io.oriel.engine.rma;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where an origin learns that a dynamic window's target refused an access. A scalar call and a
 * request each have their own; all other accesses to a target share one, for the next flush.
 */
public final class Refusal {
  private static final ThreadLocal<@Nullable Refusal> CLAIMED = new ThreadLocal<>();
  private static final ThreadLocal<Refusal> OF_THREAD = ThreadLocal.withInitial(Refusal::new);

  private volatile @Nullable String access;

  /** Runs the action, and returns the refusal of the fetches that it issues. Without the lock. */
  public static Refusal of(Runnable issue) {
    Refusal own = new Refusal();
    CLAIMED.set(own);
    try {
      issue.run();
    } finally {
      CLAIMED.set(null);
    }
    return own;
  }

  static Refusal claimedOr(Refusal shared) {
    return Objects.requireNonNullElse(CLAIMED.get(), shared);
  }

  /** For a call that waits for its answer. */
  static Refusal ofThread() {
    return OF_THREAD.get();
  }

  public void check() {
    String refused = access;
    if (refused != null) {
      throw new OrielException(ErrorClass.RMA_RANGE, refused);
    }
  }

  void checkOnce() {
    String refused = access;
    if (refused != null) {
      access = null;
      throw new OrielException(ErrorClass.RMA_RANGE, refused);
    }
  }

  void record(int target, long offset) {
    access =
        "an access at offset %d does not lie within the memory attached at rank %d"
            .formatted(offset, target);
  }
}

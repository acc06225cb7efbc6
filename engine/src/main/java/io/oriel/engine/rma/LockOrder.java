package io.oriel.engine.rma;

import org.jspecify.annotations.Nullable;

/**
 * Keeps a thread's locks, on all of a rank's windows, acquired in the order requested. Only a sole
 * lock is deferred, and its thread waits for the grant before it asks for another.
 */
public final class LockOrder {
  private int locks;
  private @Nullable AgentLink deferred;
  private @Nullable Thread requester;

  /** Before any lock or {@code lockAll}. Returns whether it will be the rank's only one. */
  public boolean acquiring() {
    boolean sole = locks++ == 0;
    if (deferred != null && Thread.currentThread().equals(requester)) {
      deferred.awaitGrant();
    }
    return sole;
  }

  public void released() {
    locks--;
  }

  void defer(AgentLink link) {
    deferred = link;
    requester = Thread.currentThread();
  }

  void granted(AgentLink link) {
    if (link.equals(deferred)) {
      deferred = null;
      requester = null;
    }
  }
}

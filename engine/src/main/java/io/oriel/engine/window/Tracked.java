package io.oriel.engine.window;

import io.oriel.engine.call.Operation;
import io.oriel.engine.rma.Refusal;

/** A request-based fetch, and what its target may have refused. */
record Tracked(Operation answer, Refusal refusal) implements Operation {
  @Override
  public boolean isDone() {
    return answer.isDone();
  }

  @Override
  public void collect() {
    refusal.check();
  }
}

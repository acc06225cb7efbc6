package io.oriel.engine.window;

import io.oriel.OrielException;
import io.oriel.engine.call.Operation;
import io.oriel.engine.rma.Component;
import org.jspecify.annotations.Nullable;

/** A request-based fetch, which also reports a refusal that came back with its answer. */
final class Tracked implements Operation {
  private final Operation answer;
  private final Component component;

  private boolean done;
  private @Nullable OrielException refusal;

  Tracked(Operation answer, Component component) {
    this.answer = answer;
    this.component = component;
  }

  @Override
  public boolean isDone() {
    if (!done && answer.isDone()) {
      done = true;
      try {
        component.checkRefused();
      } catch (OrielException e) {
        refusal = e;
      }
    }
    return done;
  }

  @Override
  public void collect() {
    if (refusal != null) {
      throw refusal;
    }
  }
}

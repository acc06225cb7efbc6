package io.oriel.engine.message;

import static java.util.Objects.requireNonNull;

import io.oriel.Messaging;
import io.oriel.spi.Call;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The posted receives and unreceived messages of one context, each in order. Under the lock. */
final class Mailbox {
  private final ArrayDeque<Reception> posted = new ArrayDeque<>(2);
  private final Set<Arrival> arrivals = new LinkedHashSet<>();

  /** The same arrivals, so that one rank's flood does not slow receives from another. */
  private final Map<Integer, ArrayDeque<Arrival>> arrivalsBySource = new HashMap<>();

  private boolean closed;

  /** In a collectives' mailbox: the last one entered, and whether it is the last of all. */
  private Step step = Step.NONE;

  private boolean finished;

  Step step() {
    return step;
  }

  Step begin(Call call, int root) {
    step = step.next(call, root);
    return step;
  }

  void finish() {
    finished = true;
  }

  boolean isFinished() {
    return finished;
  }

  void post(Reception receive) {
    posted.add(receive);
  }

  @Nullable Reception takeReceive(int source, int tag) {
    Reception oldest = posted.peek();
    if (oldest == null || Reception.matches(oldest.source, oldest.tag, source, tag)) {
      return posted.poll();
    }
    for (Iterator<Reception> each = posted.iterator(); each.hasNext(); ) {
      Reception receive = each.next();
      if (Reception.matches(receive.source, receive.tag, source, tag)) {
        each.remove();
        return receive;
      }
    }
    return null;
  }

  void hold(Arrival arrival) {
    arrivals.add(arrival);
    arrivalsBySource.computeIfAbsent(arrival.status.source(), _ -> new ArrayDeque<>()).add(arrival);
  }

  @Nullable Arrival find(int source, int tag) {
    if (arrivals.isEmpty()) {
      return null;
    }
    Collection<Arrival> candidates =
        source == Messaging.ANY_SOURCE ? arrivals : arrivalsBySource.get(source);
    if (candidates != null) {
      for (Arrival arrival : candidates) {
        if (Reception.matches(source, tag, arrival.status.source(), arrival.status.tag())) {
          return arrival;
        }
      }
    }
    return null;
  }

  void remove(Arrival arrival) {
    arrivals.remove(arrival);
    ArrayDeque<Arrival> ofSource = requireNonNull(arrivalsBySource.get(arrival.status.source()));
    ofSource.remove(arrival);
    if (ofSource.isEmpty()) {
      arrivalsBySource.remove(arrival.status.source());
    }
  }

  /** Posts no more receives. Returns the messages that nobody can receive now. */
  List<Arrival> close() {
    closed = true;
    List<Arrival> orphans = List.copyOf(arrivals);
    arrivals.clear();
    arrivalsBySource.clear();
    return orphans;
  }

  boolean isClosed() {
    return closed;
  }

  boolean hasPosted() {
    return !posted.isEmpty();
  }
}

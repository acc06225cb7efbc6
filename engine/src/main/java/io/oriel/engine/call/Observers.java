package io.oriel.engine.call;

import static java.util.Objects.requireNonNull;

import io.oriel.OrielException;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import io.oriel.spi.Observer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A rank's active observers, shielded so that none can break the job. Any thread. */
public final class Observers {
  public static final Observers NONE = new Observers(List.of());

  private static final Logger LOG = LoggerFactory.getLogger(Observers.class);

  private final List<Observer> active;
  private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();

  public Observers(List<Observer> active) {
    this.active = List.copyOf(active);
  }

  public void tell(Consumer<Observer> event) {
    for (Observer observer : active) {
      try {
        event.accept(observer);
      } catch (Throwable thrown) {
        threw(observer, thrown);
      }
    }
  }

  /** The observers of one window or communicator; null if there are none. */
  @Nullable Shield open(Function<Observer, CallObserver> opener) {
    List<CallObserver> opened = new ArrayList<>();
    tell(observer -> opened.add(requireNonNull(opener.apply(observer))));
    Shield stack = null;
    for (CallObserver observer : opened.reversed()) {
      if (!observer.equals(CallObserver.NONE)) {
        stack = new Shield(observer, stack);
      }
    }
    return stack;
  }

  private void threw(Object observer, Throwable thrown) {
    if (reported.add(observer.getClass())) {
      LOG.warn("observer {} threw; the job goes on", observer.getClass().getName(), thrown);
    }
  }

  /** One observer, and those after it. */
  final class Shield implements CallObserver {
    private final CallObserver observer;
    private final @Nullable Shield next;
    private final boolean entersOperations;

    Shield(CallObserver observer, @Nullable Shield next) {
      this.observer = observer;
      this.next = next;
      boolean enters = true;
      try {
        enters = observer.entersOperations();
      } catch (Throwable thrown) {
        threw(observer, thrown);
      }
      this.entersOperations = enters || (next != null && next.entersOperations);
    }

    @Override
    public boolean entersOperations() {
      return entersOperations;
    }

    @Override
    public boolean entering(Call call) {
      boolean timed = false;
      try {
        timed = observer.entering(call);
      } catch (Throwable thrown) {
        threw(observer, thrown);
      }
      return (next != null && next.entering(call)) || timed;
    }

    @Override
    public void completed(Call call, int peer, long bytes, long nanos) {
      try {
        observer.completed(call, peer, bytes, nanos);
      } catch (Throwable thrown) {
        threw(observer, thrown);
      }
      if (next != null) {
        next.completed(call, peer, bytes, nanos);
      }
    }

    @Override
    public void failed(Call call, OrielException error) {
      each(one -> one.failed(call, error));
    }

    @Override
    public void lockContended() {
      each(CallObserver::lockContended);
    }

    @Override
    public void deferredLockGranted(long nanos) {
      try {
        observer.deferredLockGranted(nanos);
      } catch (Throwable thrown) {
        threw(observer, thrown);
      }
      if (next != null) {
        next.deferredLockGranted(nanos);
      }
    }

    @Override
    public void closed() {
      each(CallObserver::closed);
    }

    private void each(Consumer<CallObserver> event) {
      try {
        event.accept(observer);
      } catch (Throwable thrown) {
        threw(observer, thrown);
      }
      if (next != null) {
        event.accept(next);
      }
    }
  }
}

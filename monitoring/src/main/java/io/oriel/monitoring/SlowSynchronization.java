package io.oriel.monitoring;

import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import io.oriel.spi.WindowInfo;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** A Flight Recorder event, made as a slow call returns, so that quick ones allocate nothing. */
@Name("io.oriel.SlowSynchronization")
@Label("Slow Synchronisation")
@Description("A synchronisation call on a window took at least a millisecond")
@Category("Oriel")
final class SlowSynchronization extends Event {
  private static final long SLOW_NANOS = 1_000_000;

  @Label("Rank")
  int rank;

  @Label("Window")
  String window = "";

  @Label("Call")
  String call = "";

  @Label("Peer")
  @Description("The target's rank in the job, or -1")
  int peer;

  @Label("Waited")
  @Timespan
  long waited;

  static CallObserver observer(int rank, WindowInfo window) {
    EventType type = EventType.getEventType(SlowSynchronization.class);
    boolean mapped = Wait.isMapped(window);
    return new CallObserver() {
      @Override
      public boolean entering(Call call) {
        Wait wait = call.kind() == Call.Kind.SYNCHRONIZATION ? Wait.of(call) : null;
        return wait != null && !(mapped && wait.isInstantWhenMapped()) && type.isEnabled();
      }

      @Override
      public boolean entersOperations() {
        return false;
      }

      @Override
      public void completed(Call call, int peer, long bytes, long nanos) {
        if (nanos >= SLOW_NANOS && call.kind() == Call.Kind.SYNCHRONIZATION) {
          SlowSynchronization event = new SlowSynchronization();
          event.rank = rank;
          event.window = window.name();
          event.call = call.label();
          event.peer = peer;
          event.waited = nanos;
          event.commit();
        }
      }

      @Override
      public void deferredLockGranted(long nanos) {
        completed(Call.LOCK, NO_PEER, 0, nanos);
      }
    };
  }
}

package io.oriel.it.simulated;

/** The entrance to a link or queue. It connects late, and now and then shuts for no reason. */
final class Gate {
  private final Weather weather;
  private final SimulatedTransport owner;
  private final Runnable onRoom;
  private boolean dialled;
  private boolean connected;
  private boolean refusedWork;
  private long opensAt = Weather.NEVER;

  Gate(Weather weather, SimulatedTransport owner, Runnable onRoom) {
    this.weather = weather;
    this.owner = owner;
    this.onRoom = onRoom;
  }

  boolean admits(boolean hasRoom) {
    if (!dialled) {
      dialled = true;
      shutUntil(weather.late());
    } else if (opensAt == Weather.NEVER && weather.oneIn(40)) {
      shutUntil(weather.soon());
    }
    refusedWork = opensAt != Weather.NEVER || !hasRoom;
    return !refusedWork;
  }

  /** The owner offered more than was taken, and may wait to hear of room. */
  void tookPrefix() {
    refusedWork = true;
    owner.reschedule();
  }

  /** Returns when it next needs to be advanced. */
  long advance(long now, boolean hasRoom) {
    if (opensAt <= now) {
      opensAt = Weather.NEVER;
      if (!connected) {
        connected = true;
        owner.progressed();
      }
    }
    if (refusedWork && hasRoom && opensAt == Weather.NEVER) {
      refusedWork = false;
      onRoom.run();
    }
    return opensAt;
  }

  private void shutUntil(long time) {
    opensAt = time;
    owner.reschedule();
  }
}

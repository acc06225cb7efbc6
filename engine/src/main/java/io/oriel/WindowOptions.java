package io.oriel;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/**
 * How to make a window.
 *
 * @param name shown in errors and metrics
 * @param displacementUnit the bytes in one unit of the offsets that others give for this rank
 * @param info hints by MPI's info keys; unknown keys are ignored, as MPI requires
 */
public record WindowOptions(String name, int displacementUnit, Map<String, String> info) {
  /** "true" promises that this rank's memory is never locked; trying is then RMA_SYNC. */
  public static final String NO_LOCKS = "no_locks";

  /**
   * "true" on any rank has the target's CPU do 64-bit integer accumulates too, in place of NIC
   * atomics: faster for long arrays, but the target's process must be running.
   */
  public static final String ACCUMULATE_ON_TARGET = "oriel_accumulate_on_target";

  public WindowOptions {
    requireNonNull(name, "name");
    info = Map.copyOf(info);
  }

  public static WindowOptions defaults() {
    return named("unnamed");
  }

  public static WindowOptions named(String name) {
    return new WindowOptions(name, 1, Map.of());
  }

  public WindowOptions withDisplacementUnit(int bytes) {
    return new WindowOptions(name, bytes, info);
  }

  public WindowOptions withNoLocks() {
    return withInfo(NO_LOCKS, "true");
  }

  public WindowOptions withInfo(String key, String value) {
    Map<String, String> changed = new HashMap<>(info);
    changed.put(key, value);
    return new WindowOptions(name, displacementUnit, changed);
  }
}

package io.oriel.monitoring;

import io.oriel.Flavor;
import io.oriel.spi.Call;
import io.oriel.spi.WindowInfo;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a synchronisation call may wait for. */
enum Wait {
  LOCK,
  UNLOCK,
  FLUSH,
  FENCE,
  PSCW;

  /** Null for a call that never waits for another rank's synchronisation. */
  static @Nullable Wait of(Call call) {
    return switch (call) {
      case LOCK, LOCK_ALL -> LOCK;
      case UNLOCK, UNLOCK_ALL -> UNLOCK;
      case FLUSH, FLUSH_ALL, FLUSH_LOCAL, FLUSH_LOCAL_ALL -> FLUSH;
      case FENCE -> FENCE;
      case START, COMPLETE, AWAIT -> PSCW;
      default -> null;
    };
  }

  /** Whether every rank maps the window's memory, so that an operation is complete on return. */
  static boolean isMapped(WindowInfo window) {
    return window.flavor() == Flavor.SHARED
        || (window.flavor() == Flavor.ALLOCATED && window.transport().equals("shm"));
  }

  /** On a mapped window such a call waits for nobody, and takes less time than reading a clock. */
  boolean isInstantWhenMapped() {
    return this == FLUSH || this == UNLOCK;
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package io.oriel.engine;

import io.oriel.Group;
import io.oriel.engine.call.Futures;
import io.oriel.engine.message.Endpoint;
import io.oriel.engine.message.Messenger;
import io.oriel.engine.window.Windows;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Routes;
import java.util.List;

/**
 * What a rank's communicators have in common.
 *
 * @param hosts by world rank, the lowest world rank on the same host
 */
record Rank(
    Progress progress,
    Routes routes,
    Messenger messenger,
    Windows windows,
    Futures futures,
    List<Integer> hosts) {
  int openContext() {
    progress.enter();
    try {
      return messenger.openContext();
    } finally {
      progress.exit();
    }
  }

  void closeContext(int context) {
    progress.lock().lock();
    try {
      messenger.closeContext(context);
    } finally {
      progress.exit();
    }
  }

  void finishCollectivesBut(int context) {
    progress.enter();
    try {
      messenger.finishAllBut(context);
    } finally {
      progress.exit();
    }
  }

  Endpoint endpoint(Group group, int rank, int[] contexts) {
    return new Endpoint(messenger, progress, routes, group, rank, contexts);
  }
}

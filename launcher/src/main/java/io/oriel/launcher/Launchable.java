package io.oriel.launcher;

import java.util.List;

/** What a rank runs. */
sealed interface Launchable permits Program, Executable {
  /** Adds the command, and whatever it needs in its environment. */
  void prepare(ProcessBuilder rank, List<String> jvmOptions);
}

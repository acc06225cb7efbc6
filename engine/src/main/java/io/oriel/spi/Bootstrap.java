package io.oriel.spi;

import java.util.Optional;

/** One way for a process to find its job. */
public interface Bootstrap {
  /**
   * Joins the job and waits for all its ranks.
   *
   * @param failures hears of the job's first failure, whichever rank noticed it
   * @return empty if the process was not started in this way
   * @throws io.oriel.OrielException if it was, but cannot join
   */
  Optional<ControlPlane> join(Settings settings, FailureListener failures);
}

package io.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.failure.Load.Stall;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks stopped by a signal, as a debugger or a long collection would stop them. */
class PauseIT {
  @TempDir Path directory;

  /** Rank 2's TCP window is full throughout, and rank 1 hears no heartbeat. */
  @Test
  void tenSecondsAreNoFailureByDefault() throws Exception {
    try (LoadedJob job = new LoadedJob(directory, "tcp")) {
      job.start(_ -> Load.FLOOD);
      job.signal("STOP", 0, 2);
      Thread.sleep(Duration.ofSeconds(10));
      job.signal("CONT", 0);
      // Rank 0 now judges a rank that has been silent for all that time.
      Thread.sleep(Duration.ofSeconds(2));
      job.signal("CONT", 2);
      job.assertFinishesWell();
    }
  }

  @Test
  void aJobThatIsSuspendedWholeOutlastsTheTimeout() throws Exception {
    try (LoadedJob job = new LoadedJob(directory, "shm").set("FAILURE_TIMEOUT", "3s")) {
      job.start(_ -> Stall.NOWHERE.name());
      job.signal("STOP", 0, 1, 2);
      Thread.sleep(Duration.ofSeconds(4));
      job.signal("CONT", 0, 1, 2);
      Thread.sleep(500);
      job.assertFinishesWell();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aRankThatStaysStoppedIsNamedByAllAndThenByItself(int stopped) throws Exception {
    try (LoadedJob job = new LoadedJob(directory, "shm").set("FAILURE_TIMEOUT", "3s")) {
      job.start(_ -> Stall.NOWHERE.name());
      job.signal("STOP", stopped);
      long since = System.nanoTime();
      String[] words = {"rank " + stopped + " failed", "ORIEL_FAILURE_TIMEOUT (3 s)"};
      for (int rank : new int[] {1, 2 - stopped}) {
        assertThat(job.failureSeenBy(rank, since, Duration.ofSeconds(4))).contains(words);
      }
      job.signal("CONT", stopped);
      assertThat(job.failureSeenBy(stopped, since, Duration.ofMinutes(1))).contains(words);
    }
  }

  /** On shared memory no link breaks, so only the control plane can bring the news. */
  @ParameterizedTest
  @CsvSource({"tcp, on, 2", "shm, off, 1", "shm, off, 2"})
  void aKillIsReportedWhileRankZeroIsStopped(String transport, String tls, int victim)
      throws Exception {
    try (LoadedJob job = new LoadedJob(directory, transport).set("TLS", tls)) {
      job.start(_ -> Stall.NOWHERE.name());
      job.signal("STOP", 0);
      long killed = job.kill(victim);
      String words = "rank " + victim + " failed";
      assertThat(job.failureSeenBy(3 - victim, killed, Duration.ofSeconds(2))).contains(words);
      job.signal("CONT", 0);
      assertThat(job.failureSeenBy(0, killed, Duration.ofMinutes(1))).contains(words);
    }
  }
}

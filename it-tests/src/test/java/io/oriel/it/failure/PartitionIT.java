package io.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.cluster.Hosts;
import io.oriel.it.failure.Load.Stall;
import io.oriel.it.support.Needs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One rank on each of three hosts, whose firewalls drop packets without a word. */
class PartitionIT {
  /** The time-out that the jobs have, and time for a busy machine to wake a thread. */
  private static final Duration NOTICE = Duration.ofSeconds(4 + 1);

  private Hosts hosts;
  private LoadedJob job;

  @BeforeEach
  void makeHosts(@TempDir Path directory) throws Exception {
    Needs.program("nft");
    hosts = new Hosts(Load.RANKS, directory);
    job = new LoadedJob(directory, "tcp").set("COORDINATOR", Hosts.address(0) + ":7400");
  }

  @AfterEach
  void removeHosts() throws IOException {
    if (job != null) {
      job.close();
      hosts.close();
    }
  }

  /** Ranks 0 and 1 stay together. Rank 2 can name only a rank that it has lost. */
  @Test
  void bothSidesOfAPartitionHear() throws Exception {
    job.set("FAILURE_TIMEOUT", "4s").start(_ -> Stall.NOWHERE.name(), hosts::on);
    cut(2, 0, 1);
    long since = System.nanoTime();
    assertThat(job.failureSeenBy(0, since, NOTICE)).contains("rank 2 failed");
    assertThat(job.failureSeenBy(1, since, NOTICE)).contains("rank 2 failed");
    assertThat(job.failureSeenBy(2, since, NOTICE)).containsPattern("rank [01] failed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCutThatHeartbeatsCannotSeeEndsTheJobToo(boolean idle) throws Exception {
    job.set("FAILURE_TIMEOUT", "4s");
    job.start(rank -> (idle && rank == 0 ? Stall.BEFORE_REDUCE : Stall.NOWHERE).name(), hosts::on);
    Thread.sleep(300);
    cut(2, 1);
    long since = System.nanoTime();
    for (int rank = idle ? 1 : 0; rank < Load.RANKS; rank++) {
      assertThat(job.failureSeenBy(rank, since, NOTICE)).containsPattern("rank [12] failed: .*TCP");
    }
  }

  @Test
  void lostPacketsAndAShortCutCostOnlyTime() throws Exception {
    job.start(_ -> Stall.NOWHERE.name(), hosts::on);
    drop(1, "numgen inc mod 10 == 0");
    Thread.sleep(Duration.ofSeconds(2));
    assertThat(hosts.shell(1, "nft list ruleset")).containsPattern("counter packets [1-9]");
    drop(2, "");
    Thread.sleep(Duration.ofSeconds(2));
    hosts.shell(2, "nft flush ruleset");
    job.assertFinishesWell();
  }

  /** Packets are dropped as they arrive, so that no sender gets an error. */
  private void drop(int host, String match) throws Exception {
    hosts.shell(
        host,
        """
        nft add table ip cut
        nft 'add chain ip cut in { type filter hook input priority 0; }'
        nft add rule ip cut in %s counter drop
        """
            .formatted(match));
  }

  private void cut(int host, int... others) throws Exception {
    for (int other : others) {
      drop(host, "ip saddr " + Hosts.address(other));
      drop(other, "ip saddr " + Hosts.address(host));
    }
  }
}

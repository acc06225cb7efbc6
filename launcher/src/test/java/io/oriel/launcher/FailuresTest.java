package io.oriel.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.launcher.rank.Thrown;
import io.oriel.launcher.rank.Thrown.Kind;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class FailuresTest {
  private final Failures failures = new Failures(3);

  @Test
  void aDeathIsTheCauseEvenIfItsEffectsAreSeenFirst() {
    failures.threw(0, new Thrown(at(1), Kind.PEER, "rank 2 failed\n"));
    failures.exited(0, at(2), 1);
    failures.exited(2, at(3), 137);
    assertThat(failures.explanation()).hasValue("oriel: rank 2 exited with status 137 (SIGKILL)\n");
    assertThat(failures.status()).isEqualTo(137);
  }

  @Test
  void theEarliestCauseGetsItsTraceAndLaterOnesALine() {
    failures.threw(0, new Thrown(at(3), Kind.PROGRAM, "late\n\tat zero\n"));
    failures.threw(1, new Thrown(at(2), Kind.PROGRAM, "early\n\tat one\n"));
    failures.threw(2, new Thrown(at(1), Kind.PROGRAM, "early\n\tat two\n"));
    assertThat(failures.explanation())
        .hasValue(
            """
            oriel: rank 2 (first of 2 alike) failed: early
            \tat two
            oriel: then rank 0 failed: late
            """);
  }

  @Test
  void anEffectIsShownIfNoCauseIsKnown() {
    failures.threw(1, new Thrown(at(1), Kind.PEER, "rank 2 is silent\n"));
    assertThat(failures.explanation()).hasValue("oriel: rank 1 failed: rank 2 is silent\n");
    assertThat(failures.status()).isEqualTo(1);
  }

  private static Instant at(int second) {
    return Instant.ofEpochSecond(second);
  }
}

package io.oriel.engine.control;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.spi.Settings;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaunchedJobTest {

  private final CompletableFuture<Boolean> testEnded = new CompletableFuture<>();

  @AfterEach
  void releaseCalls() {
    testEnded.complete(true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void absentRanksAreNamedWhetherTheirLookUpsFailOrBlock(boolean blocks) {
    assertThatJoinFails(new Stuck(Set.of(0, 3, 40)::contains, blocks))
        .hasMessageContainingAll(": ranks 0, 3, 40 did not join in time;", "ORIEL_JOIN_TIMEOUT");
  }

  @Test
  void onlySoManyAreNamed() {
    assertThatJoinFails(new Stuck(rank -> rank > 9, false))
        .hasMessageContainingAll(": ranks 10, 11, ", " 41 and 8 more did not join in time;");
  }

  @Test
  void aLauncherThatDoesNotKnowThisRankNamesNobody() {
    assertThatJoinFails(new Stuck(_ -> true, false))
        .hasMessageContaining(": not every rank joined in time;");
  }

  private static AbstractThrowableAssert<?, ?> assertThatJoinFails(Launcher launcher) {
    Settings settings = new Settings(Map.of("ORIEL_JOIN_TIMEOUT", "1s"));
    return assertThatThrownBy(() -> new LaunchedJob(launcher).join(settings, (_, _) -> {}));
  }

  /** Rank 1 of 50, whose barrier never ends. */
  private final class Stuck implements Launcher {
    private final IntPredicate absent;
    private final boolean blocks;

    Stuck(IntPredicate absent, boolean blocks) {
      this.absent = absent;
      this.blocks = blocks;
    }

    @Override
    public Place open() {
      return new Place(1, 50);
    }

    @Override
    public void exchange(String value) throws IOException {
      testEnded.join();
      throw new IOException("the launcher has gone");
    }

    @Override
    public String valueOf(int rank) throws IOException {
      throw new IOException("the barrier has not ended");
    }

    @Override
    public boolean hasArrived(int rank) throws IOException {
      if (!absent.test(rank)) {
        return true;
      }
      if (blocks) {
        testEnded.join();
      }
      throw new IOException("no such value");
    }

    @Override
    public void finish() {}

    @Override
    public void abort() {}
  }
}

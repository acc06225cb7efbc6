package io.oriel.engine.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.spi.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaunchedJobTest {
  private static final int ABSENT = 3;

  private final CompletableFuture<Boolean> testEnded = new CompletableFuture<>();
  private final List<Integer> lookedUp = new CopyOnWriteArrayList<>();

  @AfterEach
  void releaseCalls() {
    testEnded.complete(true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFirstAbsentRankIsNamedWhetherItsLookUpFailsOrBlocks(boolean blocks) {
    assertThatJoinFails(new Stuck(true, blocks))
        .hasMessageContainingAll("the first one missing is rank 3;", "ORIEL_JOIN_TIMEOUT");
    assertThat(lookedUp).containsExactly(0, 2, 3);
  }

  @Test
  void aLauncherThatCannotTellIsNotAsked() {
    assertThatJoinFails(new Stuck(false, false))
        .hasMessageContaining("not every rank joined in time;");
    assertThat(lookedUp).isEmpty();
  }

  private static AbstractThrowableAssert<?, ?> assertThatJoinFails(Launcher launcher) {
    Settings settings = new Settings(Map.of("ORIEL_JOIN_TIMEOUT", "1s"));
    return assertThatThrownBy(() -> new LaunchedJob(launcher).join(settings, (_, _) -> {}));
  }

  /** Rank 1 of 5, whose barrier never ends. */
  private final class Stuck implements Launcher {
    private final boolean early;
    private final boolean blocks;

    Stuck(boolean early, boolean blocks) {
      this.early = early;
      this.blocks = blocks;
    }

    @Override
    public Place open() {
      return new Place(1, 5);
    }

    @Override
    public void exchange(String value) throws IOException {
      testEnded.join();
      throw new IOException("the launcher has gone");
    }

    @Override
    public String valueOf(int rank) throws IOException {
      lookedUp.add(rank);
      if (rank < ABSENT) {
        return "present";
      }
      if (blocks) {
        testEnded.join();
      }
      throw new IOException("no such value");
    }

    @Override
    public boolean showsValuesEarly() {
      return early;
    }

    @Override
    public void finish() {}

    @Override
    public void abort() {}
  }
}

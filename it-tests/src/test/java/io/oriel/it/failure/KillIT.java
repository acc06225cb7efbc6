package io.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.failure.Load.Stall;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills one rank of three under load. A soak raises kill.rounds; kill.seed is the first seed. */
class KillIT {
  private static final Duration NOTICE = Duration.ofSeconds(2);
  private static final List<Stall> STALLS =
      List.of(Stall.values()).subList(1, Stall.values().length);

  static Stream<Arguments> rounds() {
    int first = Integer.getInteger("kill.seed", 0);
    int rounds = Integer.getInteger("kill.rounds", 4);
    return Stream.of(System.getProperty("kill.transport", "shm,tcp").split(","))
        .flatMap(
            name -> IntStream.range(first, first + rounds).mapToObj(s -> Arguments.of(name, s)));
  }

  /** With every third seed the victim stalls first, so that the others are asleep in a call. */
  @ParameterizedTest(name = "-Dkill.transport={0} -Dkill.seed={1}")
  @MethodSource("rounds")
  void survivorsHearInTimeAndKeepRightData(String transport, int seed, @TempDir Path directory)
      throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    int victim = random.nextInt(Load.RANKS);
    Stall stall = seed % 3 == 0 ? STALLS.get(seed / 3 % STALLS.size()) : Stall.NOWHERE;
    try (LoadedJob job = new LoadedJob(directory, transport)) {
      job.start(rank -> (rank == victim ? stall : Stall.NOWHERE).name());
      Thread.sleep(Duration.ofNanos(random.nextLong(300_000_000)));
      long killed = job.kill(victim);
      for (int rank = 0; rank < Load.RANKS; rank++) {
        if (rank != victim) {
          assertThat(job.failureSeenBy(rank, killed, NOTICE))
              .contains("rank " + victim + " failed");
        }
      }
      job.assertNothingIsLeft();
    }
  }
}

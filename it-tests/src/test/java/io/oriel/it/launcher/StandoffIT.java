package io.oriel.it.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.bindings.Compilers;
import io.oriel.it.monitoring.Tools;
import io.oriel.it.support.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks in different collective calls. The jobs mostly sleep, so all of them start together. */
class StandoffIT {
  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static final Map<String, Command> JOBS = new HashMap<>();

  @TempDir static Path directory;

  @BeforeAll
  static void startAll() throws Exception {
    startJava("fence", 4, "--transport", "tcp");
    startJava("free", 2, "--metrics-port", "" + Tools.freePorts(2));
    startJava("frees", 3);
    startJava("named", 2);
    startJava("circle", 3, "-J-XX:StartFlightRecording");
    startJava("late", 3);
    startJava("pool", 2);
    startJava("virtual", 2);
    String program = Compilers.c(directory, "standoff.c");
    JOBS.put("c", Command.start(Oriel.command("run", "-n", "2", program)));
    JOBS.put("pthread", Command.start(Oriel.command("run", "-n", "2", program, "threaded")));
  }

  @AfterAll
  static void endAll() throws Exception {
    for (Command job : JOBS.values()) {
      job.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "fence, rank 2 called fence on window \"grid\", called barrier",
    "free, rank 0 called free on window \"grid\", rank 1 called allReduce",
    "frees, rank 2 called free on window \"other\", called free on window \"grid\"",
    "circle, called barrier while, 'called barrier, and'",
    "c, rank 0 called fence, rank 1 called barrier"
  })
  void ranksThatWaitForEachOtherAreTold(String job, String one, String other) throws Exception {
    Command.Result result = JOBS.get(job).await(LIMIT);
    assertThat(result.err()).contains(one, other, "they wait for each other");
    assertThat(result.status()).isNotZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"late", "pool", "named", "virtual", "pthread"})
  void aLateRankOrThreadIsWaitedFor(String job) throws Exception {
    Command.Result result = JOBS.get(job).await(LIMIT);
    assertThat(result.err()).isEmpty();
    assertThat(result.status()).isZero();
  }

  private static void startJava(String name, int ranks, String... options) throws Exception {
    List<String> words = new ArrayList<>(List.of("run", "-n", "" + ranks));
    Collections.addAll(words, options);
    Collections.addAll(words, "-cp", Oriel.TEST_CLASSES, Standoffs.class.getName(), name);
    JOBS.put(name, Command.start(Oriel.command(words.toArray(String[]::new))));
  }
}

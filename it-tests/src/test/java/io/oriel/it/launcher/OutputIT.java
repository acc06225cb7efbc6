package io.oriel.it.launcher;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputIT {
  @Test
  void linesArriveWholeAndInEachRanksOrder() throws Exception {
    List<String> lines = Oriel.output(Oriel.scenario(3, "lines")).lines().toList();
    assertThat(lines).hasSize(6000);
    for (String prefix : List.of("rank 0 line ", "rank 1 line ", "rank 2 line ")) {
      assertThat(lines.stream().filter(line -> line.startsWith(prefix)).toList())
          .isEqualTo(IntStream.range(0, 2000).mapToObj(line -> prefix + line).toList());
    }
  }

  @Test
  void longLinesNeitherMixNorBlockOtherRanks() throws Exception {
    List<String> expected =
        Stream.of("0", "0", "1", "1").map(rank -> rank.repeat(Scenarios.LONG_LINE)).toList();
    assertThat(Oriel.output(Oriel.scenario(2, "long-lines")).lines().sorted().toList())
        .isEqualTo(expected);
  }

  @Test
  void unterminatedLinesStayApart() throws Exception {
    assertThat(Oriel.output(Oriel.scenario(2, "unterminated")))
        .isIn("rank0\nrank1", "rank1\nrank0");
  }

  @Test
  void rankZeroGetsTheInputAndASlowReaderGetsEveryByte(@TempDir Path directory) throws Exception {
    byte[] bytes = new byte[150_000];
    new Random(1).nextBytes(bytes);
    Arrays.fill(bytes, 80_000, bytes.length, (byte) 0xff);
    Files.write(directory.resolve("in"), bytes);
    Oriel.output(
        Oriel.inShell("\"$@\" <in | (sleep 3; cat >out)", Oriel.scenario(2, "copy-input"))
            .directory(directory.toFile()));
    assertThat(directory.resolve("out")).hasBinaryContent(bytes);
  }

  @Test
  void aClosedPipeEndsTheJobQuietly() throws Exception {
    assertThat(Command.run(Oriel.inShell("\"$@\" | head -1", Oriel.scenario(2, "endless")), LIMIT))
        .isEqualTo(new Result(141, "more\n", ""));
  }

  @Test
  void lostOutputIsAnError() throws Exception {
    Result result =
        Command.run(Oriel.inShell("\"$@\" >/dev/full", Oriel.scenario(1, "lines")), LIMIT);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).startsWith("oriel: cannot pass on the job's output");
  }

  @Test
  void aChildThatKeepsThePipeOpenDoesNotHoldTheLauncher() throws Exception {
    long child = Long.parseLong(Oriel.output(Oriel.scenario(1, "leave-child")));
    assertThat(ProcessHandle.of(child).orElseThrow().destroyForcibly()).isTrue();
  }
}

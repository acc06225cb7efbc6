package io.oriel.it.launcher;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WordCountIT {
  @TempDir Path directory;

  /** The text is this project's sources, in ASCII, repeated to a few MB. */
  @Test
  void agreesWithSortAndUniq() throws Exception {
    Path text = directory.resolve("text");
    String script =
        """
        export LC_ALL=C
        find engine/src/main -name '*.java' -exec cat {} + | tr -cd '\\n -~' >"$0.once"
        for _ in {1..9}; do cat "$0.once"; done >"$0"
        grep -oE '[A-Za-z]+' "$0" | tr A-Z a-z | sort | uniq -c | sort -k1,1nr -k2,2 | sed 's/^ *//'
        """;
    List<String> expected =
        Oriel.output(Command.of("bash", "-c", script, text.toString())).lines().toList();
    assertThat(Files.size(text)).isGreaterThan(2_000_000);
    assertThat(Oriel.output(count(4, text.toString(), "--all")).lines().toList())
        .isEqualTo(expected);
    assertThat(Oriel.output(count(1, text.toString())).lines().toList())
        .isEqualTo(expected.subList(0, 10));
  }

  @Test
  void countsLettersOfAnyScriptAndWordsOfAnyLengthInAnyLocale() throws Exception {
    String longWord = "𐐨é".repeat(20_000);
    String text =
        "\uFEFFIt ÉTÉ\r\ne\u0301té—日本語 it's " + longWord + " 42 𐐀 𐐨 " + longWord + " Aa BB";
    ProcessBuilder command = count(5, Files.writeString(directory.resolve("t"), text).toString());
    command.environment().put("JAVA_OPTS", "-Duser.language=tr -Dstdout.encoding=US-ASCII");
    assertThat(Oriel.output(command).lines())
        .containsExactly("2 it", "2 été", "2 𐐨", "2 " + longWord, "1 aa", "1 bb", "1 s", "1 日本語");
  }

  @Test
  void takesFilesWithFewerBytesThanRanks() throws Exception {
    Path file = directory.resolve("t");
    assertThat(Oriel.output(count(3, Files.writeString(file, "").toString()))).isEmpty();
    assertThat(Oriel.output(count(3, Files.writeString(file, "é").toString()))).isEqualTo("1 é\n");
  }

  @Test
  void warnsOfBytesThatAreNotUtf8() throws Exception {
    Path file = Files.writeString(directory.resolve("t"), "naïve", ISO_8859_1);
    Result result = Command.run(count(2, file.toString()), LIMIT);
    assertThat(result.out()).isEqualTo("1 na\n1 ve\n");
    assertThat(result.err()).hasLineCount(1).contains("not valid UTF-8");
  }

  @Test
  void saysOnceWhyItCannotReadAFile() throws Exception {
    Path wide = Files.writeString(directory.resolve("t"), "some text", UTF_16);
    assertRefused(count(2, wide.toString()), "UTF-16");
    assertRefused(count(2, directory + "/missing"), "does not exist");
    assertRefused(Oriel.inShell("echo text | \"$@\"", count(2, "/dev/stdin")), "pipe");
    assertRefused(count(2), "FILE [--all]");
  }

  private static void assertRefused(ProcessBuilder command, String reason) throws Exception {
    Result result = Command.run(command, LIMIT);
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).containsOnlyOnce(reason).doesNotContain("\tat ");
  }

  private static ProcessBuilder count(int ranks, String... args) {
    ProcessBuilder builder =
        Oriel.command("run", "-n", "" + ranks, "--transport", "tcp", "examples/WordCount.java");
    builder.command().addAll(List.of(args));
    return builder;
  }
}

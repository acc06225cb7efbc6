package io.oriel.it.bindings;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.launcher.Oriel;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The library's symbols and the manual's list, against the table that both must follow. */
class SymbolsIT {
  private record Symbol(String address, String binding) {}

  @Test
  void everyCallHasWeakNamesBesideItsProfilingOne() throws Exception {
    Needs.program("gcc");
    Map<String, Symbol> symbols =
        Oriel.output(
                Command.of(
                    "nm", "-D", "--defined-only", "bindings/target/native/lib/libmpi_abi.so"))
            .lines()
            .map(line -> line.split(" ", -1))
            .collect(toMap(words -> words[2], words -> new Symbol(words[0], words[1])));
    for (String call : supportedCalls()) {
      assertThat(symbols.get("MPI_" + call))
          .as(call)
          .isEqualTo(new Symbol(symbols.get("PMPI_" + call).address, "W"));
      if (!call.matches("Status_.2.")) {
        String lower = "mpi_" + call.toLowerCase(Locale.ROOT);
        String address = symbols.get("p" + lower + "_").address;
        for (String name :
            List.of(lower, lower + "_", lower + "__", lower.toUpperCase(Locale.ROOT))) {
          String prefix = name.startsWith("m") ? "p" : "P";
          assertThat(symbols.get(name)).as(name).isEqualTo(new Symbol(address, "W"));
          assertThat(symbols.get(prefix + name).address).as(name).isEqualTo(address);
        }
      }
    }
  }

  @Test
  void theManualListsExactlyTheCallsThatExist() throws Exception {
    String manual = Files.readString(Command.ROOT.resolve("docs/c-fortran.md"));
    String section = manual.split("\n## Calls\n", -1)[1].split("\n## ", -1)[0];
    Stream<String> listed =
        section
            .lines()
            .filter(line -> line.startsWith("|"))
            .flatMap(line -> Pattern.compile("`(\\w+)`").matcher(line).results())
            .map(match -> match.group(1));
    assertThat(listed).containsExactlyInAnyOrderElementsOf(supportedCalls());
  }

  private static List<String> supportedCalls() throws Exception {
    List<String> calls =
        Files.readAllLines(Command.ROOT.resolve("bindings/src/main/table/functions.txt")).stream()
            .filter(line -> line.matches("[A-Z]\\S* +[A-Za-z].*"))
            .map(line -> line.split("[+! ]", -1)[0])
            .toList();
    assertThat(calls).contains("Put", "Win_fence").doesNotContain("Ibarrier");
    return calls;
  }
}

package io.oriel.it.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramIT {
  private static final String SCENARIOS = Scenarios.class.getName();

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "void main() { IO.println(\"ran\"); }",
        "package a.b; class Hello { void main(String[] args) { IO.println(\"ran\"); } }",
        "record Helper() {} public class Other { static void main() { IO.println(\"ran\"); } }",
      })
  void runsAnyFormOfMain(String source) throws Exception {
    assertThat(Oriel.output(Oriel.command("run", "-n", "2", write("Hello.java", source))))
        .isEqualTo("ran\nran\n");
  }

  @Test
  void compilesTheOtherSourcesThatAProgramUses() throws Exception {
    write("a/c/Text.java", "package a.c; public interface Text { String RAN = \"ran\"; }");
    String main =
        write(
            "a/b/Main.java", "package a.b; class Main { void main() { IO.print(a.c.Text.RAN); }}");
    assertThat(Oriel.output(Oriel.command("exec", main))).isEqualTo("ran");
  }

  @ParameterizedTest
  @ValueSource(strings = {"run -n 1", "exec"})
  void everythingAfterTheProgramIsItsOwnInAnyLocale(String command) throws Exception {
    String echo = write("Echo.java", "void main(String[] args) { IO.print(List.of(args)); }");
    ProcessBuilder builder = Oriel.command(command.split(" "));
    builder.command().addAll(List.of(echo, "-n", "--help", "--", "@" + echo, "a b", "", "\"q\""));
    builder.environment().put("LC_ALL", "C");
    assertThat(Oriel.output(Oriel.inShell("\"$@\" $'\\xc3\\xa9'", builder)))
        .isEqualTo("[-n, --help, --, @" + echo + ", a b, , \"q\", é]");
  }

  @Test
  void runsAJarOrAClassWithJvmOptions() throws Exception {
    String jar = directory.resolve("my app.jar").toString();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cfe", jar, SCENARIOS, "-C", Oriel.TEST_CLASSES, "io");
    assertThat(Oriel.output(Oriel.command("run", "-n", "2", "-J-Dx=a b", jar, "property", "x")))
        .isEqualTo("a b\na b\n");
    for (String command : List.of("run -n 1", "exec")) {
      ProcessBuilder builder = Oriel.command(command.split(" "));
      builder.command().addAll(List.of("-cp", directory + "/*", SCENARIOS, "property", "x"));
      builder.environment().put("JAVA_OPTS", "-Xmx64m -Dx=*");
      assertThat(Oriel.output(builder)).isEqualTo("*\n");
    }
  }

  @Test
  void eachJobHasItsOwnPrivateSecret() throws Exception {
    String first = Oriel.output(Oriel.scenario(1, "secret"));
    assertThat(first).matches("rwx------\nrw-------\n[0-9a-f]{64}\n");
    assertThat(Oriel.output(Oriel.scenario(1, "secret"))).isNotEqualTo(first);
  }

  @Test
  void aCompileErrorIsShownOnce() throws Exception {
    Result result = Oriel.run("run", "-n", "4", write("Bad.java", "void main() { int i = \"\"; }"));
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).containsOnlyOnce("Bad.java:1: error").endsWith("does not compile\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run -n 0 examples/Tour.java                       | -n is 0, but must be from 1
          run examples/Tour.java                            | Missing required option
          run -n 2                                          | PROGRAM
          run -n 2 Missing.java                             | there is no readable file
          run -n 2 examples/counter.c                       | oriel cc
          run -n 2 pom.xml                                  | give a .java file
          run -n 2 launcher/target/oriel-launcher.jar       | names no Main-Class
          run -n 2 -cp . Missing                            | the job could not start: class Missing
          run -n 2 -cp . java.lang.String                   | has no main method
          run -n 4 --metrics-port 65534 examples/Tour.java  | must be from 1 to 65532
          bench put_latency                                 | the choices are put_lat,
          """)
  void aWrongCommandLineIsExplained(String line, String explanation) throws Exception {
    Result result = Oriel.run(line.split(" "));
    assertThat(result.status()).isNotZero();
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).startsWith("oriel: ").contains(explanation).doesNotContain("\tat ");
  }

  private String write(String name, String source) throws Exception {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, source).toString();
  }
}

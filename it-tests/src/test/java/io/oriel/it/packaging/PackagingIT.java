package io.oriel.it.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Version;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clones the working tree, installs it into a repository of its own, and uses what comes out. */
class PackagingIT {
  private static final Duration LIMIT = Duration.ofMinutes(10);
  private static final String NAME = "oriel-" + Version.current();
  private static final String WORD_COUNT = "run -n 2 examples/WordCount.java ../words.txt";

  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>example</groupId>
        <artifactId>app</artifactId>
        <version>1</version>
        <properties><maven.compiler.release>25</maven.compiler.release></properties>
        <dependencies>ORIEL</dependencies>
      </project>
      """;

  @TempDir static Path directory;

  @BeforeAll
  static void cloneAndInstall() throws Exception {
    Needs.program("git");
    Needs.program("mvn");
    Files.writeString(directory.resolve("words.txt"), "pear plum pear fig pear plum\n");
    borrowRepository();
    shell(
        """
        git init -q --bare origin.git
        snapshot() { git --git-dir="$PWD/origin.git" --work-tree="$CHECKOUT" "$@"; }
        snapshot add -A
        snapshot -c user.name=test -c user.email= -c commit.gpgSign=false commit -qnm snapshot
        git clone -q "file://$PWD/origin.git" clone
        cd clone
        mvn -B -q install -pl '!it-tests' -P '!lint,!format' -Dmaven.test.skip
        """);
  }

  /** JUnit would warn of each. */
  @AfterAll
  static void removeLinks() throws Exception {
    shell("find . -maxdepth 3 -type l -delete");
  }

  @Test
  void theCloneRuns() throws Exception {
    assertCounted(shell("cd clone; bin/oriel " + WORD_COUNT));
  }

  @Test
  void theArchiveRunsElsewhereWithoutMaven() throws Exception {
    String archive = "clone/distribution/target/" + NAME + ".tar.gz";
    shell("tar xzf %s; mv %s 'my oriel'".formatted(archive, NAME));
    assertThat(directory.resolve("my oriel/docs/settings.md")).exists();
    assertThat(directory.resolve("my oriel/deploy/kubernetes.yaml")).exists();
    assertCounted(shell("cd 'my oriel'; mvn() { false; }; export -f mvn; bin/oriel " + WORD_COUNT));
    assertCounted(
        shell(
            """
            "$JAVA_HOME/bin/java" -cp 'my oriel/lib/*' 'my oriel/examples/WordCount.java' words.txt
            """));
  }

  @Test
  void theArchiveCompilesAndRunsC() throws Exception {
    Needs.program("gcc");
    String script =
        """
        mkdir 'for c'; cd 'for c'
        tar xzf ../clone/distribution/target/*.tar.gz --strip-components=1
        bin/oriel cc examples/counter.c
        bin/oriel run -n 2 ./a.out
        """;
    assertThat(shell(script)).isEqualTo("2 ranks drew 2 tickets\n");
  }

  /** The dependency is the one that the manual shows. */
  @Test
  void aSeparateProjectNeedsOneDependency() throws Exception {
    String manual = Files.readString(Command.ROOT.resolve("docs/installing.md"));
    Path sources = Files.createDirectories(directory.resolve("app/src/main/java"));
    Files.writeString(
        directory.resolve("app/pom.xml"), POM.replace("ORIEL", manual.split("```(xml)?", -1)[1]));
    Files.writeString(
        sources.resolve("App.java"),
        """
        import io.oriel.*;

        void main(String[] transports) {
          for (String name : transports) {
            Job.runInProcess(2, _ -> JobOptions.defaults().withTransport(name), world -> {
              try (Window window = world.allocateWindow(8); Epoch _ = window.lock(0, LockMode.SHARED)) {
                IO.println(window.transport() + window.fetchAndOp(0, 0, Op.SUM, 1L));
              }
            });
          }
        }
        """);
    String output =
        shell(
            """
            cd app
            mvn -B -q org.apache.maven.plugins:maven-compiler-plugin:3.16.0:compile \\
              org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies >&2
            "$JAVA_HOME/bin/java" -cp 'target/classes:target/dependency/*' App shm tcp
            """);
    assertThat(output.lines()).containsExactlyInAnyOrder("shm0", "shm1", "tcp0", "tcp1");
    assertThat(directory.resolve("app/target/dependency"))
        .isDirectoryContaining("glob:**/oriel-transport-rdma-*.jar")
        .isDirectoryContaining("glob:**/oriel-monitoring-*.jar")
        .isDirectoryContaining("glob:**/netty-*-linux-aarch_64.jar")
        .isDirectoryNotContaining("glob:**/{picocli,slf4j-simple}-*.jar");
  }

  @Test
  void sourcesAndJavadocAreInstalled() throws Exception {
    String engine =
        "%s/repository/io/oriel/oriel-engine/%2$s/oriel-engine-%2$s"
            .formatted(directory, Version.current());
    try (JarFile sources = new JarFile(engine + "-sources.jar");
        JarFile javadoc = new JarFile(engine + "-javadoc.jar")) {
      assertThat(sources.getEntry("io/oriel/Window.java")).isNotNull();
      assertThat(javadoc.getEntry("io/oriel/Window.html")).isNotNull();
      assertThat(javadoc.getEntry("io/oriel/spi/Transport.html")).isNotNull();
    }
  }

  private static void assertCounted(String output) {
    assertThat(output).containsPattern("(?s)3\\W+pear.*2\\W+plum|pear\\W+3.*plum\\W+2");
  }

  /** Links to all that the user's repository has already, except for Oriel. */
  private static void borrowRepository() throws Exception {
    String usual = System.getProperty("user.home") + "/.m2/repository";
    Path theirs = Path.of(System.getProperty("localRepository", usual));
    Path ours = directory.resolve("repository");
    Files.createDirectories(ours.resolve("io/oriel"));
    for (String parent : List.of("", "io")) {
      try (Stream<Path> groups = Files.list(theirs.resolve(parent))) {
        for (Path group : groups.toList()) {
          Path link = ours.resolve(theirs.relativize(group));
          if (!Files.exists(link)) {
            Files.createSymbolicLink(link, group);
          }
        }
      }
    }
  }

  private static String shell(String script) throws Exception {
    ProcessBuilder builder = Command.of("bash", "-ec", script).directory(directory.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
    builder.environment().put("CHECKOUT", Command.ROOT.toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder
        .environment()
        .merge(
            "MAVEN_OPTS",
            " -XX:TieredStopAtLevel=1 -Dmaven.repo.local=" + directory.resolve("repository"),
            String::concat);
    Command.Result result = Command.run(builder, LIMIT);
    assertThat(result.status()).as("%s%s", result.out(), result.err()).isZero();
    return result.out();
  }
}

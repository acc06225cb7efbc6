package io.oriel.it.launcher;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Version;
import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import io.oriel.it.support.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bin/oriel script, in a copy of the built checkout. */
class CheckoutIT {
  private static final Duration BUILD_LIMIT = Duration.ofMinutes(5);
  private static final String VERSION = "oriel " + Version.current() + "\n";

  @TempDir Path outside;
  private Path checkout;
  private Path link;

  @BeforeEach
  void copyTheCheckout() throws Exception {
    checkout = Files.createDirectory(outside.resolve("my checkout"));
    String copy =
        "cp -a --parents bin examples pom.xml */pom.xml */src/main bindings/{build,src/generator}"
            + " launcher/target \"$0\"";
    Oriel.output(Command.of("bash", "-c", copy, checkout.toString()));
    link = Files.createSymbolicLink(outside.resolve("oriel"), Path.of("my checkout/bin/oriel"));
  }

  @Test
  void runsFromAReadOnlyTreeByALinkWithAnUnfitJavaHome() throws Exception {
    Oriel.output(Command.of("chmod", "-R", "a-w", checkout.toString()));
    String before = listing();
    ProcessBuilder tour =
        oriel("run", "-n", "2", "--transport", "tcp", "my checkout/examples/Tour.java");
    tour.environment().put("JAVA_HOME", outside.toString());
    tour.environment()
        .put("PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"));
    assertThat(Oriel.output(tour)).isEqualTo("tour ok on tcp\n");
    // Permissions do not stop root, so look for changes too.
    assertThat(listing()).isEqualTo(before);
  }

  @Test
  void buildsOnceAfterASourceIsAddedOrDeleted() throws Exception {
    Needs.program("mvn");
    Path added = Files.writeString(checkout.resolve("launcher/src/main/resources/added.txt"), "");
    try (Command first = Command.start(oriel("--version"));
        Command second = Command.start(oriel("--version"))) {
      assertThat(first.await(BUILD_LIMIT).out()).isEqualTo(VERSION);
      assertThat(second.await(BUILD_LIMIT).out()).isEqualTo(VERSION);
      assertThat(first.err() + second.err()).containsOnlyOnce("oriel: building");
    }
    assertThat(jarHolds("added.txt")).isTrue();
    // In this mode, a JVM that cannot use its cache refuses to start.
    ProcessBuilder cached = oriel("run", "-n", "2", "my checkout/examples/Tour.java");
    cached.environment().put("JAVA_TOOL_OPTIONS", "-XX:AOTMode=on");
    assertThat(Command.run(cached, LIMIT).out()).isEqualTo("tour ok on shm\n");

    Files.delete(added);
    assertThat(Command.run(oriel("--version"), BUILD_LIMIT).err()).startsWith("oriel: building");
    assertThat(jarHolds("added.txt")).isFalse();
    assertThat(Oriel.output(oriel("--version"))).isEqualTo(VERSION);
  }

  @Test
  void aFailedBuildDoesNotRunTheOldOne() throws Exception {
    Needs.program("mvn");
    Files.writeString(checkout.resolve("pom.xml"), "not a project");
    Result result = Command.run(oriel("--version"), LIMIT);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).endsWith("oriel: the build failed\n");
  }

  private ProcessBuilder oriel(String... args) {
    ProcessBuilder builder = Oriel.command(args).directory(outside.toFile());
    builder.command().set(0, link.toString());
    return builder;
  }

  private String listing() throws Exception {
    return Oriel.output(Command.of("find", checkout.toString(), "-printf", "%p %T@ %s\\n"));
  }

  private boolean jarHolds(String name) throws Exception {
    try (JarFile jar = new JarFile(checkout + "/launcher/target/oriel-launcher.jar")) {
      return jar.getEntry(name) != null;
    }
  }
}

package io.oriel.it.stranger;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Job;
import io.oriel.it.support.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The secret that the launcher makes stays in its file. */
class SecretIT {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  @Test
  void isInNoCommandLineEnvironmentOrLog(@TempDir Path directory) throws Exception {
    Path go = directory.resolve("go");
    ProcessBuilder launcher =
        Command.of(
            Command.ORIEL,
            "run",
            "-n",
            "2",
            "--transport",
            "tcp",
            "-cp",
            System.getProperty("java.class.path"),
            SecretIT.class.getName(),
            go.toString());
    launcher
        .environment()
        .put("JAVA_TOOL_OPTIONS", "-Dorg.slf4j.simpleLogger.defaultLogLevel=trace");
    launcher.environment().put("ORIEL_TLS", "on");
    try (Command job = Command.start(launcher)) {
      job.awaitOutput("\n", LIMIT);
      Path file = Path.of(job.out().strip());
      assertThat(Files.getPosixFilePermissions(file))
          .isSubsetOf(PosixFilePermissions.fromString("rw-------"));
      byte[] secret = Files.readString(file, ISO_8859_1).strip().getBytes(ISO_8859_1);
      List<String> visible = new ArrayList<>();
      for (ProcessHandle process :
          Stream.concat(Stream.of(job.process().toHandle()), job.process().descendants())
              .toList()) {
        for (String entry : List.of("cmdline", "environ")) {
          visible.add(Files.readString(Path.of("/proc/" + process.pid(), entry), ISO_8859_1));
        }
      }
      Files.createFile(go);
      Command.Result result = job.await(LIMIT);
      assertThat(result.status()).as(result.err()).isZero();
      assertThat(result.err()).contains("DEBUG");
      String all = String.join("\n", visible) + result.out() + result.err();
      // A failed comparison would print the whole environment.
      assertThat(all.contains(file.toString())).as("the file's name is passed on").isTrue();
      assertThat(
              Stream.of(
                  new String(secret, ISO_8859_1),
                  HexFormat.of().formatHex(secret),
                  Arrays.toString(secret)))
          .noneMatch(all::contains);
    }
  }

  public static void main(String[] args) {
    Job.run(
        world -> {
          world.barrier();
          if (world.rank() == 0) {
            System.out.println(System.getenv("ORIEL_SECRET_FILE"));
          }
          while (!Files.exists(Path.of(args[0]))) {
            Thread.sleep(20);
          }
        });
  }
}

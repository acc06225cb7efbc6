package io.oriel.it.launcher;

import static io.oriel.it.launcher.Oriel.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import io.oriel.it.support.Needs;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JoiningIT {
  private Map<String, String> job;

  @BeforeEach
  void describeAJobOfTwo(@TempDir Path directory) throws Exception {
    Path secret = Files.writeString(directory.resolve("secret"), "5e".repeat(32) + "\n");
    Files.setPosixFilePermissions(secret, PosixFilePermissions.fromString("rw-------"));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      job =
          Map.of(
              "ORIEL_SIZE",
              "2",
              "ORIEL_COORDINATOR",
              "127.0.0.1:" + free.getLocalPort(),
              "ORIEL_SECRET_FILE",
              secret.toString());
    }
  }

  @Test
  void execJoinsThroughTheEnvironment() throws Exception {
    ProcessBuilder tour = Oriel.command("exec", "examples/Tour.java");
    tour.environment().put("ORIEL_TRANSPORT", "tcp");
    assertThat(outputOfRankZero(tour)).isEqualTo("tour ok on tcp\n");
  }

  @Test
  void benchJoinsThroughTheEnvironment() throws Exception {
    assertThat(outputOfRankZero(Oriel.command("bench", "--transport", "tcp", "cas_lat")))
        .matches("test +bytes +on tcp unit\ncas_lat +8 +[0-9.]+ us\n");
  }

  @Test
  void execWithoutAJobIsAJobOfOne() throws Exception {
    assertThat(Oriel.output(Oriel.command("exec", "examples/Tour.java"))).startsWith("tour ok on ");
  }

  @Test
  void aJobOnOneHostListensOnLoopbackOnly() throws Exception {
    Needs.program("ss");
    try (Command running = Command.start(Oriel.scenario(3, "connected"))) {
      running.awaitOutput(Scenarios.READY, LIMIT);
      List<String> owners =
          running.process().descendants().map(rank -> "pid=" + rank.pid() + ",").toList();
      assertThat(Oriel.output(Command.of("ss", "-Hltnp")).lines())
          .filteredOn(socket -> owners.stream().anyMatch(socket::contains))
          .hasSizeGreaterThanOrEqualTo(3)
          .allMatch(
              socket -> socket.matches("LISTEN +\\d+ +\\d+ +\\S*(127\\.0\\.0\\.1|\\[::1)]?:.*"));
      running.process().destroy();
      running.await(LIMIT);
    }
  }

  /** Rank 1 starts first, and so has to wait for the coordinator. */
  private String outputOfRankZero(ProcessBuilder command) throws Exception {
    command.environment().putAll(job);
    command.environment().put("ORIEL_RANK", "1");
    try (Command other = Command.start(command)) {
      command.environment().put("ORIEL_RANK", "0");
      String output = Oriel.output(command);
      assertThat(other.await(LIMIT)).isEqualTo(new Result(0, "", ""));
      return output;
    }
  }
}

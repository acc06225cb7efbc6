package io.oriel.it.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two machines, each with its own kernel and RDMA device, joined through the environment. */
@InGuests
class CabledGuestsIT {
  private static final String FIRST = "192.0.2.1";

  @TempDir Path directory;
  private Path secret;

  /** The guests have their own temporary directories, but see the project. */
  @BeforeEach
  void writeSecret() throws IOException {
    secret = Programs.newSecret(Command.ROOT.resolve("it-tests/target"));
  }

  @AfterEach
  void deleteSecret() throws IOException {
    Files.delete(secret);
  }

  @Test
  void tourRunsAcrossTheCableAndAHostThatVanishesEndsTheRetries() throws Exception {
    String classes = Programs.compileExamples();
    String tourThenRest = "bin/oriel exec -cp \"$0\" Tour && exec \"$@\"";
    List<String> program = new ArrayList<>(List.of("sh", "-c", tourThenRest, classes));
    program.addAll(Guest.java(Programs.class.getName(), "outlive"));
    try (Command first = boot(0, program);
        Command second = boot(1, program)) {
      first.awaitOutput("working", Guest.LIMIT);
      assertThat(first.out()).startsWith("tour ok on rdma\n");
      second.process().destroy();
      Command.Result result = first.await(Guest.LIMIT);
      assertThat(result.err()).contains("rank 1 failed", "retry counter exceeded");
      assertThat(result.status()).isEqualTo(1);
    }
  }

  private Command boot(int rank, List<String> program) throws IOException {
    ProcessBuilder guest = Guest.emulated(Programs.asRank(rank, FIRST + ":7400", secret, program));
    guest.environment().put("SOFTROCE_ADDR", rank == 0 ? FIRST : "192.0.2.2");
    guest
        .environment()
        .put("SOFTROCE_LINK", (rank == 0 ? "listen:" : "connect:") + directory.resolve("cable"));
    guest.environment().put("SOFTROCE_MEM", "1024");
    return Command.start(guest);
  }
}

package io.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.LockMode;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.it.rdma.Guest;
import io.oriel.it.support.Command;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The log of a job in which rank 1 keeps one rank waiting for a lock, and one for a message. */
class LongWaitIT {
  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void eachWaitIsLoggedOnceWithWhatAndWhom(String transport) throws Exception {
    List<String> java =
        Guest.java("-Doriel.wait.warning=1s", LongWaitIT.class.getName(), transport);
    Command.Result result = Command.run(new ProcessBuilder(java), Duration.ofMinutes(2));
    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.err().lines().filter(line -> line.contains("rank 0 has waited")))
        .singleElement()
        .asString()
        .contains("lock", "ledger", "from rank 1");
    assertThat(result.err().lines().filter(line -> line.contains("rank 2 has waited")))
        .singleElement()
        .asString()
        .contains("message", "from rank 1");
  }

  static void main(String[] args) {
    Job.runInProcess(
        3,
        _ -> JobOptions.defaults().withTransport(args[0]),
        world -> {
          Window window = world.allocateWindow(8, WindowOptions.named("ledger"));
          MemorySegment word = MemorySegment.ofArray(new long[1]);
          if (world.rank() == 1) {
            try (Epoch _ = window.lock(1, LockMode.EXCLUSIVE)) {
              world.barrier();
              Thread.sleep(3500);
            }
            world.send(2, 0, word);
            return;
          }
          world.barrier();
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(1, LockMode.EXCLUSIVE)) {
              window.get(1, 0, word);
            }
          } else {
            world.recv(1, 0, word);
          }
        });
  }
}

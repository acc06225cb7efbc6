package io.oriel.it.simulated;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.oriel.Communicator;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.it.contract.Fabric;
import io.oriel.spi.Observer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** One rank's transport declines, and all ranks must draw the same conclusion. */
class FallbackTest {
  private static final String MEMORY = SimulatedNetwork.MEMORY;
  private static final String MESSAGES = SimulatedNetwork.MESSAGES;
  private static final String NO_DEVICE = "the port is down; bring it up";
  private static final String NO_ROOM = "over the memlock limit; raise it with ulimit -l";

  private final long seed = Fabric.of(MEMORY).seed();
  private final SimulatedNetwork preferred = new SimulatedNetwork(MEMORY, seed);
  private final SimulatedNetwork fallback = new SimulatedNetwork(MESSAGES, seed);
  private final List<String> notices = new CopyOnWriteArrayList<>();

  @Test
  void aRefusalToOpenOnOneRankMovesAllRanks() {
    preferred.refuseOpen(1, NO_DEVICE);
    run(MEMORY + "," + MESSAGES, world -> fellBack(world, world.allocateWindow(8), NO_DEVICE));
    assertThat(notices)
        .hasSize(3)
        .allMatch(notice -> notice.startsWith(MEMORY) && notice.contains(NO_DEVICE));
  }

  @Test
  void theFirstTransportThatServesAllIsTaken() {
    fallback.refuseOpen(2, NO_DEVICE);
    run(MEMORY + "," + MESSAGES, world -> works(world, world.allocateWindow(8), MEMORY));
    assertThat(notices).isEmpty();
  }

  @Test
  void withNoTransportLeftTheJobDoesNotStart() {
    preferred.refuseOpen(1, NO_DEVICE);
    fallback.refuseOpen(2, "no route");
    AtomicBoolean ran = new AtomicBoolean();
    assertThat(outcome(MEMORY + "," + MESSAGES, _ -> ran.set(true)))
        .isInstanceOf(OrielException.class)
        .hasMessageContainingAll("rank 1", NO_DEVICE, "rank 2", "no route");
    assertThat(ran).isFalse();
  }

  @Test
  void anUnknownTransportIsNamedWithTheChoices() {
    assertThat(outcome("pigeon", _ -> {}))
        .isInstanceOf(OrielException.class)
        .hasMessageContainingAll("pigeon", "tcp");
  }

  @Test
  void aFailedRegistrationMovesOnlyThatWindow() {
    run(
        MEMORY + "," + MESSAGES,
        world -> {
          Window before = world.allocateWindow(8);
          refuseRegistrations(world);
          Window allocated = world.allocateWindow(8);
          Window created =
              world.createWindow(Arena.ofAuto().allocate(8, 8), WindowOptions.defaults());
          preferred.allowRegister(1);
          world.barrier();
          fellBack(world, allocated, NO_ROOM);
          fellBack(world, created, NO_ROOM);
          works(world, before, MEMORY);
          works(world, world.allocateWindow(8), MEMORY);
        });
    assertThat(notices).hasSize(6).allMatch(notice -> notice.contains(NO_ROOM));
  }

  @Test
  void withNoTransportLeftEveryRankGetsTheErrorAndCanGoOn() {
    run(
        MEMORY,
        world -> {
          refuseRegistrations(world);
          OrielException error =
              catchThrowableOfType(OrielException.class, () -> world.allocateWindow(8));
          assertThat(error.errorClass()).isEqualTo(ErrorClass.NO_MEM);
          assertThat(error).hasMessageContainingAll("rank 1", NO_ROOM);
          preferred.allowRegister(1);
          world.barrier();
          works(world, world.allocateWindow(8), MEMORY);
        });
  }

  @Test
  void aLargeMessageArrivesThoughItsBufferCannotBeRegistered() {
    run(
        MEMORY,
        world -> {
          refuseRegistrations(world);
          MemorySegment buffer = nativeCopy(zeros(1 << 21));
          world.sendRecv(
              (world.rank() + 1) % 3, 0, nativeCopy(noise(1, 1 << 21)), ANY_SOURCE, 0, buffer);
          assertBytes(buffer, noise(1, 1 << 21), "the message");
        });
  }

  private void refuseRegistrations(Communicator world) {
    world.barrier();
    preferred.refuseRegister(1, NO_ROOM);
    world.barrier();
  }

  private static void fellBack(Communicator world, Window window, String reason) {
    assertThat(window.refusals()).containsOnlyKeys(MEMORY);
    assertThat(window.refusals().get(MEMORY)).contains("rank 1", reason).doesNotContain("\n");
    works(world, window, MESSAGES);
  }

  private static void works(Communicator world, Window window, String transport) {
    assertThat(window.transport()).isEqualTo(transport);
    try (Epoch _ = window.lock(1, EXCLUSIVE)) {
      window.fetchAndOp(1, 0, Op.SUM, 1L);
    }
    window.fence();
    assertThat(longAt(window, 0)).isEqualTo(world.rank() == 1 ? 3 : 0);
    window.free();
  }

  private void run(String transports, Job.Body body) {
    Throwable failure = outcome(transports, body);
    if (failure != null) {
      throw new AssertionError("with -Dcontract.seed=" + seed + ": " + failure, failure);
    }
    assertThat(preferred.misuses()).isEmpty();
    assertThat(fallback.misuses()).isEmpty();
  }

  private Throwable outcome(String transports, Job.Body body) {
    Observer listener =
        new Observer() {
          @Override
          public void fellBack(String refusedTransport, String reason) {
            notices.add(refusedTransport + ": " + reason);
          }
        };
    JobOptions options =
        JobOptions.defaults()
            .withTransport(transports)
            .with(preferred)
            .with(fallback)
            .with(listener);
    return Fabric.outcome(() -> Job.runInProcess(3, _ -> options, body));
  }
}

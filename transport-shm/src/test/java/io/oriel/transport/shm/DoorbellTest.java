package io.oriel.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Ringers that a signal stops or kills halfway. */
@EnabledOnOs(OS.LINUX)
class DoorbellTest {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private final MemorySegment memory = Arena.global().allocate(Doorbell.bytes(3), Ring.LINE_BYTES);
  private final Doorbell owner = new Doorbell(memory);

  @Test
  void aRingerThatDiesBeforeItWakesLeavesTheBellWorking() {
    var sleep = sleepSoundly();
    ringAndDie();
    new Doorbell(memory).ring();
    assertThat(sleep).succeedsWithin(LIMIT);
  }

  @Test
  void aRingerThatResumesLateDoesNotSilenceALaterSleep() {
    var first = sleepSoundly();
    var second = new AtomicReference<CompletableFuture<Void>>();
    new Doorbell(memory) {
      @Override
      void wakeSleeper() {
        super.wakeSleeper();
        assertThat(first).succeedsWithin(LIMIT);
        second.set(sleepSoundly());
        ringAndDie();
      }
    }.ring();
    owner.ring();
    assertThat(second.get()).succeedsWithin(LIMIT);
  }

  @Test
  void onlyTheFirstRingOfASleepCostsASystemCall() {
    AtomicInteger calls = new AtomicInteger();
    Doorbell peer =
        new Doorbell(memory) {
          @Override
          void wakeSleeper() {
            calls.incrementAndGet();
          }
        };
    peer.ring();
    owner.arm();
    peer.ring();
    peer.ring();
    assertThat(calls).hasValue(1);
  }

  private void ringAndDie() {
    Doorbell dying =
        new Doorbell(memory) {
          @Override
          void wakeSleeper() {
            throw new CancellationException();
          }
        };
    assertThatThrownBy(dying::ring).isInstanceOf(CancellationException.class);
  }

  private CompletableFuture<Void> sleepSoundly() {
    // Links the system call first, so that the thread below is in the kernel in good time.
    owner.wakeSleeper();
    owner.arm();
    var sleep =
        CompletableFuture.runAsync(owner::sleep, task -> Thread.ofPlatform().daemon().start(task));
    assertThatThrownBy(() -> sleep.get(200, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    return sleep;
  }
}

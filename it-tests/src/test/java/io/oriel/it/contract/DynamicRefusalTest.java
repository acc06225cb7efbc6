package io.oriel.it.contract;

import static io.oriel.it.contract.Checks.inThreads;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Datatype;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.Request;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;

/** An access that a dynamic window's target refuses is reported to its own call, and no other. */
class DynamicRefusalTest {
  private static final int BYTES = 100_000;
  private static final long UNATTACHED = 8;

  private interface Origin {
    void run(Window window, long attached) throws Exception;
  }

  @Contract
  void eachRequestGetsItsOwnOutcome(Fabric fabric) {
    againstZeros(
        fabric,
        (window, attached) -> {
          MemorySegment fetched = longs(5);
          Request bad = window.rget(1, UNATTACHED, longs(0));
          Request good = window.rget(1, attached, fetched);
          window.flush(1);
          good.await();
          assertThat(longsOf(fetched)).containsExactly(0);
          refused(ErrorClass.RMA_RANGE, bad::await, "offset " + UNATTACHED);
        });
  }

  @Contract
  void aRefusedPutOrGetWaitsForTheFlushOfItsTarget(Fabric fabric) {
    againstZeros(
        fabric,
        (window, attached) -> {
          window.put(1, UNATTACHED, longs(1));
          assertThat(window.fetchAndOp(1, attached, Op.NO_OP, 0L)).isZero();
          window.flush(0);
          refused(ErrorClass.RMA_RANGE, () -> window.flush(1));
          window.get(1, UNATTACHED, longs(1));
          window.rget(1, attached, longs(0)).await();
          refused(ErrorClass.RMA_RANGE, window::flushAll);
        });
  }

  @Contract
  void threadsDoNotGetEachOthersRefusals(Fabric fabric) {
    againstZeros(
        fabric,
        (window, attached) ->
            inThreads(
                2,
                thread -> {
                  for (int i = 0; i < scaled(300, 50); i++) {
                    if (thread == 0) {
                      refused(
                          ErrorClass.RMA_RANGE, () -> window.fetchAndOp(1, UNATTACHED, Op.SUM, 1L));
                    } else {
                      assertThat(window.compareAndSwap(1, attached, 1L, 2L)).isZero();
                    }
                  }
                }));
  }

  @Contract
  void aLongAccessThatOverrunsChangesNothing(Fabric fabric) {
    againstZeros(
        fabric,
        (window, attached) -> {
          MemorySegment data = noise(1, BYTES + 1);
          refused(ErrorClass.RMA_RANGE, () -> window.put(1, attached, data));
          refused(
              ErrorClass.RMA_RANGE,
              () -> window.accumulate(1, attached, Op.SUM, Datatype.BYTE, data));
        });
  }

  /** Rank 0 acts on memory that rank 1 has attached, which must still be all zeros afterwards. */
  private static void againstZeros(Fabric fabric, Origin origin) {
    fabric.run(
        2,
        world -> {
          Window window = fabric.dynamic(world);
          MemorySegment memory = zeros(BYTES);
          long attached = world.allReduce(Op.MAX, world.rank() == 1 ? window.attach(memory) : 0);
          if (world.rank() == 0) {
            window.lockAll();
            origin.run(window, attached);
            window.unlockAll();
          }
          window.free();
          assertBytes(memory, zeros(BYTES), "attached memory");
        });
  }
}

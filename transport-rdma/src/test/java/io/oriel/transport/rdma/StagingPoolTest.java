package io.oriel.transport.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class StagingPoolTest {
  private static final int REGION = 4096;

  @Test
  void piecesNeverOverlapOrSpanRegionsAndAllRoomComesBack() {
    Random random = new Random(1);
    StagingPool pool = new StagingPool(REGION);
    TreeMap<Integer, Integer> ends = new TreeMap<>();
    List<Integer> held = new ArrayList<>();
    int refusals = 0;
    for (int step = 0; step < 50_000; step++) {
      int length = 1 + random.nextInt(random.nextBoolean() ? 16 : REGION);
      int offset = pool.find(length);
      refusals += offset == StagingPool.NO_ROOM ? 1 : 0;
      if (offset == StagingPool.NO_ROOM || (!held.isEmpty() && random.nextInt(3) == 0)) {
        Integer released = held.remove(/* index */ random.nextInt(held.size()));
        pool.release(released);
        ends.remove(released);
        continue;
      }
      pool.take(offset, length);
      if (pool.canGrow(offset, length, 5)) {
        pool.grow(5);
        length += 5;
      }
      int last = offset + length - 1;
      assertThat(offset % Long.BYTES).isZero();
      assertThat(last / REGION).isEqualTo(offset / REGION);
      Map.Entry<Integer, Integer> before = ends.floorEntry(last);
      assertThat(before == null ? 0 : before.getValue()).isLessThanOrEqualTo(offset);
      ends.put(offset, last + 1);
      held.add(offset);
    }
    assertThat(refusals).isPositive();

    held.forEach(pool::release);
    int chunks = 0;
    for (; pool.find(REGION) != StagingPool.NO_ROOM; chunks++) {
      pool.take(pool.find(REGION), REGION);
    }
    assertThat(chunks * REGION).isEqualTo(StagingPool.BYTES);
  }
}

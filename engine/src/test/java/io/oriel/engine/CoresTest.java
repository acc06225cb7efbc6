package io.oriel.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CoresTest {
  @Test
  void ranksBoundToTheirOwnCoresHaveThemAll() {
    assertThat(among(1, 0b0001, 0b0010, 0b1000)).isEqualTo(3);
  }

  @Test
  void ranksThatShareCoresCountThemOnce() {
    assertThat(among(2, 0b11, 0b11, 0b11)).isEqualTo(2);
  }

  @Test
  void aQuotaOrAnUnknownMaskLeavesTheJvmsCount() {
    assertThat(among(2, 0xff, 0xff)).isEqualTo(2);
    assertThat(among(4, 0, 0)).isEqualTo(4);
  }

  @Test
  void thisProcessMayRunOnItsProcessors() {
    assertThat(Cores.allowed().bitCount())
        .isGreaterThanOrEqualTo(Runtime.getRuntime().availableProcessors());
  }

  private static int among(int processors, long... masks) {
    List<BigInteger> all = LongStream.of(masks).mapToObj(BigInteger::valueOf).toList();
    return Cores.among(all, all.getFirst(), processors);
  }
}

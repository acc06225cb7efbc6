package io.oriel.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class PackingTest {
  private static final int MIDDLE = 501;
  private static final int WORDS = 11;

  @Test
  void wordsMoveBetweenAnyStridesAndTouchNothingElse() {
    byte[] source = new byte[2 * MIDDLE];
    new SplittableRandom(1).nextBytes(source);
    int[] strides = {8, 16, 24, 13, -8, -16};
    for (int from : strides) {
      for (int to : strides) {
        byte[] expected = new byte[source.length];
        for (int i = 0; i < WORDS; i++) {
          System.arraycopy(source, MIDDLE + i * from, expected, MIDDLE + 2 + i * to, 8);
        }
        byte[] copied = new byte[source.length];
        Packing.copyStrided(
            MemorySegment.ofArray(source),
            MIDDLE,
            from,
            MemorySegment.ofArray(copied),
            MIDDLE + 2,
            to,
            8,
            WORDS);
        assertThat(copied).as("strides %d and %d", from, to).isEqualTo(expected);
      }
    }
  }
}

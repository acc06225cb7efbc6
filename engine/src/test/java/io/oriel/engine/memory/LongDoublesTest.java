package io.oriel.engine.memory;

import static io.oriel.engine.memory.ExactModel.BIAS;
import static io.oriel.engine.memory.ExactModel.TOP_EXPONENT;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Op;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Both formats, whichever is the platform's, against {@link ExactModel}. */
class LongDoublesTest {
  private static final int PAIRS = Integer.getInteger("longdouble.pairs", 30_000);
  private static final int[] EXPONENTS = {
    0, 1, 100, BIAS / 2, BIAS, TOP_EXPONENT - 1, TOP_EXPONENT
  };

  @Test
  void x87MatchesTheModel() {
    check(LongDoubles.X87);
  }

  @Test
  void binary128MatchesTheModel() {
    check(LongDoubles.BINARY128);
  }

  @Test
  void x87ReadsOddEncodingsAsTheProcessorDoesAndLeavesThePadding() {
    MemorySegment pseudoDenormal = memory(new BigInteger("abcdefabcdef00008000000000000001", 16));
    LongDoubles.X87.combine(Op.SUM, pseudoDenormal, 0, memory(ZERO), 0);
    assertThat(bits(pseudoDenormal).toString(16)).isEqualTo("abcdefabcdef00018000000000000001");
    MemorySegment unnormal = memory(new BigInteger("3fff4000000000000000", 16));
    LongDoubles.X87.combine(Op.SUM, unnormal, 0, memory(ZERO), 0);
    assertThat(bits(unnormal).toString(16)).isEqualTo("7fffc000000000000000");
  }

  private static void check(LongDoubles format) {
    ExactModel model = ExactModel.of(format);
    Random random = new Random(1);
    for (int i = 0; i < PAIRS; i++) {
      int exponent = near(edge(random), random);
      int other = near(random.nextBoolean() ? exponent : edge(random), random);
      BigInteger a = model.encode(random.nextBoolean(), exponent, fraction(model, random));
      BigInteger b = model.encode(random.nextBoolean(), other, fraction(model, random));
      for (Op op : List.of(Op.SUM, Op.PROD, Op.MIN, Op.MAX)) {
        MemorySegment target = memory(a);
        format.combine(op, target, 0, memory(b), 0);
        BigInteger actual = bits(target);
        BigInteger expected = model.apply(op, a, b);
        if (model.isNan(expected) ? !model.isNan(actual) : !actual.equals(expected)) {
          throw new AssertionError(
              "%s of %x and %x is %x, not %x".formatted(op, a, b, expected, actual));
        }
      }
      assertThat(Integer.signum(format.compare(memory(a), 0, memory(b), 0)))
          .as("the order of %x and %x", a, b)
          .isEqualTo(model.compare(a, b));
    }
  }

  private static int edge(Random random) {
    return EXPONENTS[random.nextInt(EXPONENTS.length)];
  }

  private static int near(int exponent, Random random) {
    int reach = random.nextBoolean() ? random.nextInt(3) : 130;
    return Math.clamp(exponent + random.nextLong(-reach, reach + 1L), 0, TOP_EXPONENT);
  }

  /** Long runs of equal bits make ties, carries and cancellation. */
  private static BigInteger fraction(ExactModel model, Random random) {
    int bits = model.precision() - 1;
    if (random.nextInt(3) == 0) {
      return new BigInteger(random.nextBoolean() ? bits : random.nextInt(bits), random);
    }
    BigInteger fraction = random.nextBoolean() ? ZERO : ONE.shiftLeft(bits).subtract(ONE);
    for (int runs = random.nextInt(4); runs > 0; runs--) {
      int bit = random.nextInt(random.nextBoolean() ? 3 : bits);
      fraction =
          random.nextBoolean()
              ? fraction.flipBit(bit)
              : fraction.xor(ONE.shiftLeft(bit).subtract(ONE));
    }
    return fraction;
  }

  private static MemorySegment memory(BigInteger bits) {
    byte[] bytes = new byte[LongDoubles.BYTES];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = bits.shiftRight(Byte.SIZE * i).byteValue();
    }
    return MemorySegment.ofArray(bytes);
  }

  private static BigInteger bits(MemorySegment memory) {
    byte[] bytes = new byte[LongDoubles.BYTES];
    for (int i = 0; i < bytes.length; i++) {
      bytes[bytes.length - 1 - i] = memory.get(JAVA_BYTE, i);
    }
    return new BigInteger(1, bytes);
  }
}

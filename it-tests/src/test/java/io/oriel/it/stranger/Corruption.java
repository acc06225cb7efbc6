package io.oriel.it.stranger;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.oriel.spi.Link;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Changes up to three fields of one frame on its way in. */
final class Corruption {
  private static final int HEADER_BYTES = 32;
  private static final int LENGTH_AT = 4;

  /**
   * The offset and width of type, detail, length, id, token, offset, extra, and three payload
   * words.
   */
  private static final int[][] FIELDS = {
    {0, 1}, {1, 3}, {4, 4}, {8, 4}, {12, 4}, {16, 8}, {24, 8}, {32, 8}, {40, 8}, {48, 8}
  };

  private static final long[] EDGES = {
    0,
    1,
    2,
    7,
    -1,
    -8,
    32 << 10,
    1 << 20,
    1 << 30,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 47,
    Long.MAX_VALUE,
    Long.MIN_VALUE,
    FrameFuzzTest.BYTES - 1,
    FrameFuzzTest.BYTES
  };

  final CompletableFuture<String> applied = new CompletableFuture<>();

  private final Map<Integer, Integer> replaced = new TreeMap<>();
  private final Map<Integer, Integer> flipped = new TreeMap<>();
  private final int victim;
  private final ByteBuffer header =
      ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.nativeOrder());
  private int frames;
  private int position;

  /** Counts frames, and changes none. */
  Corruption() {
    victim = -1;
  }

  Corruption(int seed, int honestFrames) {
    SplittableRandom random = new SplittableRandom(seed);
    victim = random.nextInt(honestFrames);
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int[] field = FIELDS[random.nextInt(FIELDS.length)];
      if (random.nextInt(3) == 0) {
        flipped.put(field[0] + random.nextInt(field[1]), 1 << random.nextInt(Byte.SIZE));
      } else {
        long value = field[0] == 0 ? random.nextInt(24) : EDGES[random.nextInt(EDGES.length)];
        for (int i = 0; i < field[1]; i++) {
          replaced.put(field[0] + i, (int) (value >> (Byte.SIZE * i)) & 0xff);
        }
      }
    }
  }

  int frames() {
    return frames;
  }

  Link of(Link below) {
    return new Link() {
      @Override
      public int write(
          MemorySegment head, long from, int length, MemorySegment body, long at, int bytes) {
        return below.write(head, from, length, body, at, bytes);
      }

      @Override
      public int read(MemorySegment destination, long offset, int length) {
        int count = below.read(destination, offset, length);
        for (long at = offset; at < offset + count; at++) {
          destination.set(JAVA_BYTE, at, pass(destination.get(JAVA_BYTE, at)));
        }
        return count;
      }
    };
  }

  private byte pass(byte honest) {
    int result = honest;
    if (position < HEADER_BYTES) {
      header.put(position, honest);
    }
    if (frames == victim) {
      result = replaced.getOrDefault(position, result) ^ flipped.getOrDefault(position, 0);
      if (position == 0) {
        applied.complete(
            "frame %d of type %d: set %s, flip %s".formatted(victim, honest, replaced, flipped));
      }
    }
    if (++position >= HEADER_BYTES && position == HEADER_BYTES + header.getInt(LENGTH_AT)) {
      position = 0;
      frames++;
    }
    return (byte) result;
  }
}

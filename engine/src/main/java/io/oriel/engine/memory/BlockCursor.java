package io.oriel.engine.memory;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.TypeMap;

/**
 * Walks the bytes that copies of a type select. Two cursors advance in step by pieces: a number of
 * equal lengths at a constant stride on each side.
 */
public final class BlockCursor {
  private final TypeMap map;
  private final boolean singleRun;

  private long copyOffset;
  private int run;
  private long blockOffset;
  private long blockLength;
  private long blocksLeft;
  private long stride;
  private long consumed;

  /** The selection must not be empty. */
  public BlockCursor(long offset, long count, Datatype type) {
    map = type.map();
    copyOffset = offset;
    enterRun();
    singleRun = map.runCount() == 1 && map.blocks(0) == 1;
    if (singleRun && map.extent() == blockLength) {
      blockLength *= count;
    } else if (singleRun) {
      blocksLeft = count;
      stride = map.extent();
    }
  }

  public static BlockCursor over(Buffer buffer) {
    return new BlockCursor(buffer.offset(), buffer.count(), buffer.type());
  }

  public long offset() {
    return blockOffset + consumed;
  }

  /** The unbroken bytes from {@link #offset}. */
  public long length() {
    return blockLength - consumed;
  }

  /** How many pieces of a length, at most {@link #length}, lie ahead at a constant stride. */
  public long pieces(long length) {
    return length == blockLength ? blocksLeft : length() / length;
  }

  public long stride(long length) {
    return length == blockLength ? stride : length;
  }

  public void advance(long length, long pieces) {
    long finished = pieces;
    if (length != blockLength) {
      consumed += length * pieces;
      if (consumed < blockLength) {
        return;
      }
      consumed = 0;
      finished = 1;
    }
    blockOffset += finished * stride;
    blocksLeft -= finished;
    if (blocksLeft == 0 && !singleRun) {
      if (++run == map.runCount()) {
        run = 0;
        copyOffset += map.extent();
      }
      enterRun();
    }
  }

  private void enterRun() {
    blockOffset = copyOffset + map.offset(run);
    blockLength = map.blockLength(run);
    blocksLeft = map.blocks(run);
    stride = map.stride(run);
  }
}

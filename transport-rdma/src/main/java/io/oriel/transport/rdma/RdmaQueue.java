package io.oriel.transport.rdma;

import static io.oriel.transport.rdma.StagingPool.NO_ROOM;

import com.ibm.disni.verbs.IbvSendWR;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteQueue;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Turns operations on a peer's memory into work requests that fit the device's limits. */
final class RdmaQueue implements RemoteQueue {
  private final SendQueue sends;
  private final MemorySegment staging;
  private final int messageBytes;

  /** The newest read or atomic. Unlike a write's, its completion is always signalled. */
  private long mark;

  RdmaQueue(SendQueue sends, MemorySegment staging, int messageBytes) {
    this.sends = sends;
    this.staging = staging;
    this.messageBytes = messageBytes;
  }

  @Override
  public long write(
      Region region, long offset, MemorySegment source, long sourceOffset, long length) {
    KeyedRange range = (KeyedRange) region;
    long done = 0;
    while (done < length) {
      long at = offset + done;
      int piece = piece(range, at, length - done);
      int continued = sends.continuation(range.address(at), range.key(at), piece, messageBytes);
      int staged = continued == NO_ROOM ? sends.reserve(piece) : continued;
      if (staged == NO_ROOM) {
        break;
      }
      MemorySegment.copy(source, sourceOffset + done, staging, staged, piece);
      if (continued == NO_ROOM) {
        aim(sends.add(IbvSendWR.IBV_WR_RDMA_WRITE, staged, piece), range, at);
      } else {
        sends.extend(piece);
      }
      done += piece;
    }
    return done;
  }

  @Override
  public long read(
      Region region, long offset, MemorySegment result, long resultOffset, long length) {
    KeyedRange range = (KeyedRange) region;
    long done = 0;
    while (done < length) {
      int piece = piece(range, offset + done, length - done);
      int staged = sends.reserve(piece);
      if (staged == NO_ROOM) {
        break;
      }
      aim(sends.add(IbvSendWR.IBV_WR_RDMA_READ, staged, piece), range, offset + done);
      sends.deliverTo(result, resultOffset + done, false);
      mark = sends.queued();
      done += piece;
    }
    return done;
  }

  @Override
  public boolean fetchAdd(
      Region region, long offset, long addend, @Nullable MemorySegment result, long resultOffset) {
    return atomic(
        IbvSendWR.IBV_WR_ATOMIC_FETCH_AND_ADD, region, offset, addend, 0, result, resultOffset);
  }

  @Override
  public boolean compareSwap(
      Region region,
      long offset,
      long expected,
      long replacement,
      MemorySegment result,
      long resultOffset) {
    return atomic(
        IbvSendWR.IBV_WR_ATOMIC_CMP_AND_SWP,
        region,
        offset,
        expected,
        replacement,
        result,
        resultOffset);
  }

  private boolean atomic(
      int opcode,
      Region region,
      long offset,
      long operand,
      long replacement,
      @Nullable MemorySegment result,
      long resultOffset) {
    int staged = sends.reserve(Long.BYTES);
    if (staged == NO_ROOM) {
      return false;
    }
    KeyedRange range = (KeyedRange) region;
    IbvSendWR.Atomic atomic = sends.add(opcode, staged, Long.BYTES).getAtomic();
    atomic.setRemote_addr(range.address(offset));
    atomic.setRkey(range.key(offset));
    atomic.setCompare_add(operand);
    atomic.setSwap(replacement);
    sends.deliverTo(result, resultOffset, true);
    mark = sends.queued();
    return true;
  }

  private int piece(KeyedRange range, long offset, long remaining) {
    return (int) Math.min(Math.min(remaining, messageBytes), range.contiguous(offset));
  }

  private static void aim(IbvSendWR request, KeyedRange range, long offset) {
    request.getRdma().setRemote_addr(range.address(offset));
    request.getRdma().setRkey(range.key(offset));
  }

  @Override
  public long mark() {
    return mark;
  }

  @Override
  public void submit() {
    sends.submit();
  }

  @Override
  public boolean isComplete(long mark) {
    return sends.retired() >= mark;
  }
}

package io.oriel.it.stranger;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.Element;
import io.oriel.Job;
import io.oriel.Op;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.spi.Link;
import io.oriel.transport.tcp.TcpProvider;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A peer that sends without end and never reads must fail the job, not fill the target's memory.
 */
class GreedyPeerTest {
  private static final int BYTES = 32 << 10;

  /** The first window and the world both have the id 0. */
  @ParameterizedTest
  @Timeout(60)
  @CsvSource({
    "GET, no credit",
    "GET_ACCUMULATE, no credit",
    "EAGER, no credit",
    "OFFER, too many offers"
  })
  void aFloodBeyondItsCreditIsRefused(FrameType type, String reason) {
    int noOpOnBytes =
        List.of(Op.values()).indexOf(Op.NO_OP) << 8
            | List.of(Element.values()).indexOf(Element.BYTE);
    ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_BYTES).order(ByteOrder.nativeOrder());
    header.putInt(type.with(noOpOnBytes)).putInt(0).putInt(0).putInt(1).putLong(0).putLong(BYTES);
    AtomicBoolean flooding = new AtomicBoolean();
    Job.Body body =
        world -> {
          world.allocateWindow(BYTES);
          if (world.rank() == 0) {
            flooding.set(true);
          }
          world.recv(1 - world.rank(), 1, MemorySegment.NULL);
        };
    assertThatThrownBy(
            () ->
                Job.runInProcess(
                    2,
                    rank ->
                        new Tap(
                                new TcpProvider(),
                                (_, link) ->
                                    rank == 0 ? new Flood(link, header.array(), flooding) : link)
                            .options(),
                    body))
        .hasMessageContainingAll("rank 1 failed", reason);
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Flood(Link link, byte[] frame, AtomicBoolean flooding) implements Link {
    @Override
    public int write(
        MemorySegment head,
        long headOffset,
        int headLength,
        MemorySegment body,
        long bodyOffset,
        int bodyLength) {
      return flooding.get()
          ? 0
          : link.write(head, headOffset, headLength, body, bodyOffset, bodyLength);
    }

    @Override
    public int read(MemorySegment destination, long offset, int length) {
      if (!flooding.get()) {
        return link.read(destination, offset, length);
      }
      int count = 0;
      for (; count + frame.length <= length; count += frame.length) {
        MemorySegment.copy(
            MemorySegment.ofArray(frame), 0, destination, offset + count, frame.length);
      }
      return count;
    }
  }
}

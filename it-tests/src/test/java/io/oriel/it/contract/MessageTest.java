package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.Messaging.ANY_TAG;
import static io.oriel.it.contract.Checks.assertNames;
import static io.oriel.it.contract.Checks.eventually;
import static io.oriel.it.contract.Checks.inThreads;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.previous;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.nativeCopy;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Request;
import io.oriel.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Sends and receives. */
class MessageTest {
  static final int EAGER = 16 << 10;
  static final int LARGE = 100_000;

  @Contract
  void everySizeArrivesWhicheverSideComesFirst(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int turn = 0;
          for (long size : TransferTest.sizes()) {
            for (boolean receiveFirst : new boolean[] {true, false}) {
              int peer = ++turn % 5 == 0 ? world.rank() : next(world);
              MemorySegment source =
                  turn % 3 == 0 ? nativeCopy(noise(size, size)) : noise(size, size);
              MemorySegment buffer = turn % 4 < 2 ? nativeCopy(zeros(size + 8)) : zeros(size + 8);
              Status status;
              if (receiveFirst) {
                Request.Receive receive = world.irecv(peer, turn, buffer);
                world.barrier();
                world.send(peer, turn, source);
                source.fill((byte) 1);
                status = receive.status();
              } else {
                Request send = world.isend(peer, turn, source);
                world.barrier();
                status = world.recv(peer, turn, buffer);
                send.await();
              }
              assertThat(status).isEqualTo(new Status(peer, turn, size));
              assertBytes(buffer, zeros(size + 8).copyFrom(noise(size, size)), size + " bytes");
            }
          }
        });
  }

  @Contract
  void partsOfBuffersAreSentAndFilled(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (int size : new int[] {0, 8, EAGER, LARGE}) {
            for (boolean confined : new boolean[] {false, true}) {
              try (Arena arena = Arena.ofConfined()) {
                MemorySegment data = noise(size, size + 9);
                MemorySegment own = confined ? arena.allocate(size + 9) : zeros(size + 9);
                if (world.rank() == 0) {
                  world.send(1, 0, own.copyFrom(data), 3, size);
                } else {
                  assertThat(world.recv(0, 0, own, 5, size)).isEqualTo(new Status(0, 0, size));
                  MemorySegment expected = zeros(size + 9);
                  MemorySegment.copy(data, 3, expected, 5, size);
                  assertBytes(own, expected, size + " bytes");
                }
              }
            }
          }
          refused(ErrorClass.BUFFER, () -> world.send(0, 0, zeros(8), 1, 8));
          refused(ErrorClass.BUFFER, () -> world.recv(0, 0, zeros(8), -1, 8));
          refused(ErrorClass.COUNT, () -> world.send(0, 0, zeros(8), 0, -1));
        });
  }

  @Contract
  void smallMessagesArriveOnceAndInOrder(Fabric fabric) {
    int count = scaled(100_000, 10_000);
    fabric.run(
        2,
        world -> {
          long[] value = new long[1];
          for (long i = 0; i < count; i++) {
            if (world.rank() == 0) {
              value[0] = i;
              world.send(1, (int) (i % 3), longs(value));
            } else {
              world.recv(0, ANY_TAG, longs(value));
              assertThat(value[0]).isEqualTo(i);
            }
          }
          world.barrier();
          assertThat(world.iprobe(ANY_SOURCE, ANY_TAG)).isEmpty();
        });
  }

  @Contract
  void smallMessagesDoNotOvertakeLargeOnesUnderWildcards(Fabric fabric) {
    int count = scaled(40, 10);
    fabric.run(
        4,
        world -> {
          IntFunction<MemorySegment> message = i -> noise(i, i % 3 == 0 ? LARGE : i);
          if (world.rank() > 0) {
            Request.waitAll(
                IntStream.range(0, count)
                    .mapToObj(i -> world.isend(0, i, message.apply(i)))
                    .toList());
            return;
          }
          int[] received = new int[4];
          MemorySegment buffer = zeros(LARGE);
          for (int i = 0; i < 3 * count; i++) {
            Status status = world.recv(ANY_SOURCE, ANY_TAG, buffer);
            assertThat(status.tag()).isEqualTo(received[status.source()]++);
            assertBytes(
                buffer.asSlice(0, status.bytes()), message.apply(status.tag()), "" + status);
          }
          assertThat(received).containsExactly(0, count, count, count);
        });
  }

  @Contract
  void receivesMatchInTheOrderPostedAndTagsSelect(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int peer = next(world);
          MemorySegment slots = longs(0, 0, 0, 0);
          List<Request> receives =
              List.of(
                  world.irecv(peer, Integer.MAX_VALUE, slots.asSlice(0, 8)),
                  world.irecv(ANY_SOURCE, 5, slots.asSlice(8, 8)),
                  world.irecv(peer, ANY_TAG, slots.asSlice(16, 8)),
                  world.irecv(peer, 5, slots.asSlice(24, 8)));
          world.barrier();
          for (long i = 1; i <= 3; i++) {
            world.send(peer, 5, longs(i));
          }
          world.send(peer, Integer.MAX_VALUE, longs(4));
          Request.waitAll(receives);
          assertThat(longsOf(slots)).containsExactly(4, 1, 2, 3);

          for (int tag = 0; tag < 4; tag++) {
            world.send(peer, tag, longs(tag));
          }
          for (int tag = 3; tag >= 0; tag--) {
            world.recv(peer, tag, slots.asSlice(8L * tag, 8));
          }
          assertThat(longsOf(slots)).containsExactly(0, 1, 2, 3);
        });
  }

  @Contract
  void aTruncationTellsWhoseMessageItWas(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int peer = next(world);
          List<ThrowingCallable> receives =
              List.of(
                  () -> world.recv(ANY_SOURCE, ANY_TAG, zeros(8)),
                  () -> world.mrecv(world.mprobe(peer, 5), zeros(8)),
                  () -> world.irecv(peer, 5, zeros(8)).await(),
                  () -> Request.waitAll(List.of(world.irecv(peer, 5, zeros(8)))),
                  () -> Request.waitAny(List.of(world.irecv(peer, 5, zeros(8)))));
          for (ThrowingCallable receive : receives) {
            world.send(peer, 5, longs(1, 2));
            assertThatExceptionOfType(OrielException.class)
                .isThrownBy(receive)
                .satisfies(e -> assertThat(e.truncated()).hasValue(new Status(peer, 5, 8)));
          }
        });
  }

  @Contract
  void anEmptySelectionMayHaveAnyOffset(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (long offset : new long[] {-8, 64}) {
            Buffer nothing = new Buffer(zeros(8), offset, 0, Datatype.BYTE);
            world.send(next(world), 3, nothing);
            assertThat(world.recv(next(world), 3, nothing))
                .isEqualTo(new Status(next(world), 3, 0));
          }
        });
  }

  @Contract
  void aTruncatedMessageFillsTheBufferAndIsConsumed(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (int peer : new int[] {next(world), world.rank()}) {
            for (int size : new int[] {100, LARGE}) {
              for (int room : new int[] {0, size - 3}) {
                Request send = world.isend(peer, 0, noise(1, size));
                world.send(peer, 0, longs(7));
                MemorySegment memory = nativeCopy(zeros(size));
                refused(
                    ErrorClass.TRUNCATE,
                    () -> world.recv(peer, 0, memory.asSlice(0, room)),
                    "recv",
                    size,
                    room);
                assertBytes(
                    memory, zeros(size).copyFrom(noise(1, size).asSlice(0, room)), "the prefix");
                assertThat(world.recv(peer, 0, memory).bytes()).isEqualTo(8);
                send.await();
              }
            }
          }
        });
  }

  @Contract
  void sendRecvDoesNotDeadlockARing(Fabric fabric) {
    for (int ranks : new int[] {1, 3}) {
      fabric.run(
          ranks,
          world -> {
            for (long count : new long[] {10, LARGE / 4}) {
              Buffer odd =
                  Buffer.of(
                      ints(IntStream.range(0, (int) (2 * count)).toArray()).asSlice(4),
                      1,
                      Datatype.INT.vector(count, 1, 2));
              Buffer spread = Buffer.of(zeros(12 * count), count, Datatype.INT.resized(0, 12));
              Status status = world.sendRecv(next(world), 1, odd, ANY_SOURCE, 1, spread);
              assertThat(status).isEqualTo(new Status(previous(world), 1, 4 * count));
              IntStream expected =
                  IntStream.range(0, (int) count).flatMap(i -> IntStream.of(2 * i + 1, 0, 0));
              assertBytes(spread.memory(), ints(expected.toArray()), "strided on both sides");
            }
          });
    }
  }

  @Contract
  void confinedBuffersAreFilledByTheirOwnThread(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (int size : new int[] {8, LARGE}) {
            try (Arena arena = Arena.ofConfined()) {
              MemorySegment source = arena.allocate(size).copyFrom(noise(1, size));
              MemorySegment buffer = arena.allocate(size);
              Request receive = world.irecv(next(world), 0, buffer);
              Request send = world.isend(next(world), 0, source);
              assertNames(catchThrowable(() -> receive.future().join()), ErrorClass.BUFFER);
              inThreads(1, _ -> refused(ErrorClass.BUFFER, receive::await));
              Thread.sleep(20);
              Request.waitAll(List.of(send, receive));
              assertBytes(buffer, source, "irecv");
              world.sendRecv(next(world), 1, source, next(world), 1, buffer.fill((byte) 0));
              assertBytes(buffer, source, "sendRecv");
            }
          }
        });
  }

  @Contract
  void aLargeSendAdvancesWhileItsSenderIsOutsideTheLibrary(Fabric fabric) {
    int bytes = scaled(4 << 20, 1 << 18);
    CountDownLatch received = new CountDownLatch(1);
    fabric.run(
        2,
        world -> {
          if (world.rank() == 0) {
            Request send = world.isend(1, 0, noise(1, bytes));
            received.await();
            send.await();
          } else {
            MemorySegment buffer = zeros(bytes);
            world.recv(0, 0, buffer);
            received.countDown();
            assertBytes(buffer, noise(1, bytes), "the message");
          }
        });
  }

  @Contract
  void aFloodOfUnreceivedMessagesSlowsTheSender(Fabric fabric) {
    int ranks = 4;
    int credit = (32 << 20) / ranks / (EAGER + 128);
    int count = credit + 50;
    AtomicInteger sent = new AtomicInteger();
    fabric.onWindow(
        ranks,
        8,
        (world, window) -> {
          MemorySegment buffer = zeros(EAGER);
          if (world.rank() == 0) {
            for (int i = 0; i < count; i++) {
              world.send(1, i, buffer.fill((byte) i));
              sent.incrementAndGet();
            }
          } else if (world.rank() == 1) {
            eventually(() -> sent.get() >= credit - 2);
            Thread.sleep(200);
            // The stalled stream holds up neither the reverse direction nor one-sided calls.
            try (Epoch _ = window.lock(0, EXCLUSIVE)) {
              assertThat(window.fetchAndOp(0, 0, Op.SUM, 1)).isZero();
            }
            assertThat(sent.get()).isLessThanOrEqualTo(credit);
            for (int i = 0; i < count; i++) {
              assertThat(world.recv(0, ANY_TAG, buffer).tag()).isEqualTo(i);
              assertBytes(buffer, zeros(EAGER).fill((byte) i), "message " + i);
            }
          }
          world.barrier();
          if (world.rank() == 0) {
            // Credit has come back: this returns although nothing receives it yet.
            world.send(1, 0, buffer);
          }
          world.barrier();
          if (world.rank() == 1) {
            world.recv(0, 0, buffer);
          }
        });
  }

  @Contract
  void aReceiveCanPickTheLastOfAFloodOfIsends(Fabric fabric) {
    int count = scaled(1500, 600);
    fabric.run(
        4,
        world -> {
          MemorySegment buffer = zeros(EAGER);
          if (world.rank() == 0) {
            Request.waitAll(
                IntStream.range(0, count).mapToObj(tag -> world.isend(1, tag, buffer)).toList());
          } else if (world.rank() == 1) {
            assertThat(world.recv(0, count - 1, buffer).bytes()).isEqualTo(EAGER);
            for (int tag = 0; tag < count - 1; tag++) {
              assertThat(world.recv(0, ANY_TAG, buffer).tag()).isEqualTo(tag);
            }
          }
        });
  }

  @Contract
  void wrongArgumentsSendAndTakeNothing(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int peer = next(world);
          MemorySegment buffer = longs(0);
          MemorySegment closed;
          try (Arena arena = Arena.ofConfined()) {
            closed = arena.allocate(8);
          }
          world.send(peer, 0, longs(7));
          refused(ErrorClass.RANK, () -> world.send(9, 0, buffer), "send", 9);
          refused(ErrorClass.RANK, () -> world.isend(ANY_SOURCE, 0, buffer), "isend");
          refused(ErrorClass.RANK, () -> world.recv(-1, 0, buffer), "recv", -1);
          refused(ErrorClass.RANK, () -> world.iprobe(2, 0), "iprobe", 2);
          refused(ErrorClass.TAG, () -> world.send(peer, ANY_TAG, buffer), "send");
          refused(ErrorClass.TAG, () -> world.irecv(peer, -4, buffer), "irecv", -4);
          refused(ErrorClass.TAG, () -> world.mprobe(peer, -4), "mprobe", -4);
          refused(
              ErrorClass.TAG,
              () -> world.sendRecv(peer, 0, longs(1), peer, -4, buffer),
              "sendRecv");
          refused(
              ErrorClass.TAG,
              () -> world.sendRecv(peer, -4, longs(1), peer, 0, buffer),
              "sendRecv");
          refused(ErrorClass.BUFFER, () -> world.send(peer, 0, closed), "send");
          refused(ErrorClass.BUFFER, () -> world.recv(peer, 0, closed), "recv");
          refused(ErrorClass.BUFFER, () -> world.recv(peer, 0, buffer.asReadOnly()), "recv");
          world.recv(peer, 0, buffer);
          assertThat(longsOf(buffer)).containsExactly(7);
          world.barrier();
          assertThat(world.iprobe(ANY_SOURCE, ANY_TAG)).isEmpty();
        });
  }
}

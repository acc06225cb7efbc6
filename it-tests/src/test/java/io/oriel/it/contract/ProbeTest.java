package io.oriel.it.contract;

import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.Messaging.ANY_TAG;
import static io.oriel.it.contract.Checks.eventually;
import static io.oriel.it.contract.Checks.inThreads;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.ErrorClass;
import io.oriel.Message;
import io.oriel.Request;
import io.oriel.Status;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** The four probes, and receives of matched messages. */
class ProbeTest {
  @Contract
  void aProbeLeavesTheMessage(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int peer = next(world);
          for (int size : new int[] {0, 12, MessageTest.LARGE}) {
            assertThat(world.iprobe(ANY_SOURCE, ANY_TAG)).isEmpty();
            assertThat(world.improbe(ANY_SOURCE, ANY_TAG)).isEmpty();
            world.barrier();
            Request send = world.isend(peer, 3, noise(1, size));
            Status expected = new Status(peer, 3, size);
            eventually(() -> world.iprobe(peer, 3).isPresent());
            assertThat(world.probe(ANY_SOURCE, ANY_TAG)).isEqualTo(expected);
            assertThat(world.iprobe(ANY_SOURCE, 3)).contains(expected);
            assertThat(world.iprobe(peer, 4)).isEmpty();
            assertThat(world.iprobe(world.rank(), 3)).isEmpty();
            MemorySegment buffer = zeros(size);
            assertThat(world.recv(peer, 3, buffer)).isEqualTo(expected);
            assertBytes(buffer, noise(1, size), "after the probes");
            send.await();
          }
        });
  }

  @Contract
  void aMatchedMessageIsReceivedOnlyThroughItsHandleAndOnce(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int peer = next(world);
          Communicator other = world.dup();
          for (int size : new int[] {12, MessageTest.LARGE}) {
            List<Request> sends =
                IntStream.range(0, 4).mapToObj(i -> world.isend(peer, 0, noise(i, size))).toList();
            Message first = world.mprobe(ANY_SOURCE, ANY_TAG);
            assertThat(first.status()).isEqualTo(new Status(peer, 0, size));
            world.probe(peer, 0);
            Message second = world.improbe(peer, 0).orElseThrow();
            Message third = world.mprobe(peer, 0);
            MemorySegment buffer = zeros(size);
            world.recv(peer, 0, buffer);
            assertBytes(buffer, noise(3, size), "the plain receive");
            assertThat(world.iprobe(ANY_SOURCE, ANY_TAG)).isEmpty();

            refused(ErrorClass.REQUEST, () -> other.mrecv(first, buffer), "mrecv");
            refused(ErrorClass.BUFFER, () -> world.mrecv(first, buffer.asReadOnly()));
            assertThat(world.imrecv(second, buffer).status()).isEqualTo(second.status());
            assertBytes(buffer, noise(1, size), "imrecv");
            assertThat(world.mrecv(first, buffer)).isEqualTo(first.status());
            assertBytes(buffer, noise(0, size), "mrecv");
            refused(ErrorClass.TRUNCATE, () -> world.mrecv(third, zeros(4)));
            for (Message used : List.of(first, second, third)) {
              refused(ErrorClass.REQUEST, () -> world.mrecv(used, buffer));
              refused(ErrorClass.REQUEST, () -> world.imrecv(used, buffer));
            }
            Request.waitAll(sends);
            world.barrier();
          }
        });
  }

  @Contract
  void threadsReceiveMessagesOfUnknownSize(Fabric fabric) {
    int each = scaled(50, 6);
    fabric.run(
        3,
        world -> {
          if (world.rank() > 0) {
            for (int i = 0; i < 2 * each; i++) {
              int tag = 2 * i + world.rank();
              world.send(0, tag, noise(tag, tag * 997L % 40_000));
            }
            return;
          }
          Set<Integer> tags = ConcurrentHashMap.newKeySet();
          inThreads(
              4,
              _ -> {
                for (int i = 0; i < each; i++) {
                  Message message = world.mprobe(ANY_SOURCE, ANY_TAG);
                  int tag = message.status().tag();
                  MemorySegment buffer = zeros(message.status().bytes());
                  world.mrecv(message, buffer);
                  assertBytes(buffer, noise(tag, tag * 997L % 40_000), "tag " + tag);
                  tags.add(tag);
                }
              });
          assertThat(tags).hasSize(4 * each);
        });
  }
}

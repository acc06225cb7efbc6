package io.oriel.it.contract;

import static io.oriel.LockMode.EXCLUSIVE;
import static io.oriel.LockMode.SHARED;
import static io.oriel.it.contract.Checks.assertNames;
import static io.oriel.it.contract.Checks.eventually;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Checks.scaled;
import static io.oriel.it.contract.Checks.settle;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.intsOf;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** Request-based operations, and the ways to wait for a request. */
class RequestTest {
  @Contract
  void resultsAreThereWhenTheRequestCompletes(Fabric fabric) {
    fabric.onWindow(
        2,
        32,
        (world, window) -> {
          int peer = next(world);
          Datatype alternate = Datatype.INT.vector(2, 1, 2);
          try (Epoch _ = window.lock(peer, EXCLUSIVE)) {
            Request put = window.rput(peer, 0, longs(5, 6));
            put.await();
            put.await();
            assertThat(put.test()).isTrue();
            window.rput(peer, 16, 1, alternate, Buffer.of(ints(1, 2), 2, Datatype.INT)).await();
            window.flush(peer);

            MemorySegment fetched = longs(0, 0);
            eventually(window.rget(peer, 0, fetched)::test);
            assertThat(longsOf(fetched)).containsExactly(5, 6);

            window.raccumulate(peer, 0, Op.SUM, Datatype.LONG, longs(10, 10)).await();
            window
                .rgetAccumulate(peer, 0, Op.PROD, Datatype.LONG, longs(2, 2), fetched)
                .future()
                .get();
            assertThat(longsOf(fetched)).containsExactly(15, 16);

            Buffer tens = Buffer.of(ints(10, 10), 2, Datatype.INT);
            Buffer old = Buffer.of(ints(0, 0, 0), 1, alternate);
            Request.waitAll(
                List.of(
                    window.raccumulate(peer, 16, Op.SUM, 1, alternate, tens),
                    window.rgetAccumulate(peer, 16, Op.SUM, 1, alternate, tens, old)));
            assertThat(intsOf(old.memory())).containsExactly(11, 0, 12);
            window.flush(peer);
            window.rget(peer, 16, 1, alternate, old).await();
            assertThat(intsOf(old.memory())).containsExactly(21, 0, 22);
            window.rget(peer, 32, zeros(0)).await();
          }
          settle(world, window);
          assertThat(longsOf(window.local().asSlice(0, 16))).containsExactly(30, 32);
        });
  }

  @Contract
  void requestsAdvanceWhenNobodyWaitsAndEndWithTheirEpoch(Fabric fabric) {
    int bytes = scaled(1 << 21, 1 << 17);
    fabric.onWindow(
        2,
        bytes,
        (world, window) -> {
          window.local().copyFrom(noise(world.rank(), bytes));
          settle(world, window);
          MemorySegment fetched = zeros(bytes);
          Request last;
          try (Epoch _ = window.lock(next(world), SHARED)) {
            eventually(window.rget(next(world), 0, fetched).future()::isDone);
            assertBytes(fetched, noise(next(world), bytes), "by the future");
            last = window.rget(next(world), 0, fetched.fill((byte) 0));
          }
          assertThat(last.test()).isTrue();
          assertBytes(fetched, noise(next(world), bytes), "by the unlock");
        });
  }

  @Contract
  void manyRequestsBeforeTheFirstWait(Fabric fabric) {
    int count = scaled(100_000, 5000);
    fabric.onWindow(
        2,
        8L * count,
        (world, window) -> {
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(1, SHARED)) {
              List<Request> requests = new ArrayList<>();
              for (long i = 0; i < count; i++) {
                requests.add(window.rput(1, 8 * i, longs(i)));
              }
              Request.waitAll(requests);
            }
          }
          settle(world, window);
          if (world.rank() == 1) {
            assertBytes(window.local(), longs(LongStream.range(0, count).toArray()), "all puts");
          }
        });
  }

  @Contract
  void waitAnyReturnsTheOneThatCompleted(Fabric fabric) {
    fabric.onWindow(
        2,
        8,
        (world, window) -> {
          if (world.rank() == 1) {
            for (int tag : new int[] {2, 0, 1}) {
              world.recv(0, 9, zeros(0));
              world.send(0, tag, longs(tag));
            }
            return;
          }
          refused(ErrorClass.ARG, () -> Request.waitAny(List.of()));
          List<Request.Receive> pending = new ArrayList<>();
          for (int tag = 0; tag < 3; tag++) {
            pending.add(world.irecv(1, tag, longs(0)));
          }
          try (Epoch _ = window.lockAll()) {
            assertThat(Request.waitAny(List.of(pending.get(0), window.rget(1, 0, longs(0)))))
                .isOne();
          }
          for (int tag : new int[] {2, 0, 1}) {
            world.send(1, 9, zeros(0));
            assertThat(pending.remove(Request.waitAny(pending)).status().tag()).isEqualTo(tag);
            assertThat(pending).noneMatch(Request::test);
          }
        });
  }

  @Contract
  void futuresCarryErrorsMayCallOrielAndSurviveCancelling(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          if (world.rank() == 1) {
            world.barrier();
            for (int tag = 0; tag < 3; tag++) {
              world.send(0, tag, longs(7, 8));
            }
            MemorySegment echo = longs(0, 0);
            world.recv(0, 3, echo);
            assertThat(longsOf(echo)).containsExactly(7, 8);
            world.send(0, 4, zeros(0));
            return;
          }
          MemorySegment first = longs(0, 0);
          MemorySegment last = longs(0, 0);
          CompletableFuture<Void> echoed =
              world
                  .irecv(1, 0, first)
                  .future()
                  .thenRun(() -> world.sendRecv(1, 3, first, 1, 4, zeros(0)));
          Request tooShort = world.irecv(1, 1, longs(0));
          Request cancelled = world.irecv(1, 2, last);
          assertThat(cancelled.future().cancel(true)).isTrue();
          world.barrier();
          refused(ErrorClass.TRUNCATE, () -> Request.waitAll(List.of(tooShort, cancelled)));
          assertThat(longsOf(last)).containsExactly(7, 8);
          refused(ErrorClass.TRUNCATE, tooShort::test);
          assertNames(catchThrowable(tooShort.future()::get).getCause(), ErrorClass.TRUNCATE);
          echoed.get();
        });
  }
}

package io.oriel.it.contract;

import static io.oriel.Messaging.ANY_SOURCE;
import static io.oriel.Messaging.ANY_TAG;
import static io.oriel.it.contract.Checks.inThreads;
import static io.oriel.it.contract.Checks.next;
import static io.oriel.it.contract.Checks.previous;
import static io.oriel.it.contract.Checks.refused;
import static io.oriel.it.contract.Data.assertBytes;
import static io.oriel.it.contract.Data.ints;
import static io.oriel.it.contract.Data.intsOf;
import static io.oriel.it.contract.Data.longAt;
import static io.oriel.it.contract.Data.longs;
import static io.oriel.it.contract.Data.longsOf;
import static io.oriel.it.contract.Data.noise;
import static io.oriel.it.contract.Data.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Communicator;
import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.Op;
import io.oriel.Request;
import io.oriel.Status;
import io.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/** Making and freeing communicators. */
class CommunicatorTest {
  /** The communicator must hold these world ranks in this order, and work. */
  private static void spans(Communicator world, Communicator made, int... members) {
    assertThat(made.group()).isEqualTo(world.group().include(members));
    assertThat(made.size()).isEqualTo(members.length);
    assertThat(members[made.rank()]).isEqualTo(world.rank());
    int[] gathered = new int[members.length];
    made.allGather(ints(world.rank()), ints(gathered));
    assertThat(gathered).isEqualTo(members);
    MemorySegment sender = ints(-1);
    Status status = made.sendRecv(next(made), 0, ints(world.rank()), ANY_SOURCE, ANY_TAG, sender);
    assertThat(status.source()).isEqualTo(previous(made));
    assertThat(intsOf(sender)).containsExactly(members[previous(made)]);
  }

  @Contract
  void dupSplitCreateAndSplitByHost(Fabric fabric) {
    fabric.run(
        5,
        world -> {
          int me = world.rank();
          spans(world, world.dup(), 0, 1, 2, 3, 4);
          spans(world, world.splitByHost(), 0, 1, 2, 3, 4);
          spans(world, world.split(me, 0), me);
          Communicator reversed = world.split(7, -me);
          spans(world, reversed, 4, 3, 2, 1, 0);
          spans(
              world,
              reversed.split(me % 2, 0),
              me % 2 == 0 ? new int[] {4, 2, 0} : new int[] {3, 1});
          spans(
              world,
              world.split(0, me == 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE),
              1,
              2,
              3,
              4,
              0);

          Optional<Communicator> some = world.create(world.group().include(3, 1));
          assertThat(some.isPresent()).isEqualTo(me % 2 == 1);
          some.ifPresent(made -> spans(world, made, 3, 1));
          some.ifPresent(
              made -> refused(ErrorClass.GROUP, () -> made.create(world.group()), "create"));
          int[] side = me < 2 ? new int[] {1, 0} : new int[] {2, 4, 3};
          spans(world, reversed.create(world.group().include(side)).orElseThrow(), side);
          assertThat(world.create(Group.EMPTY)).isEmpty();
        });
  }

  @Contract
  void createGroupNeedsOnlyItsMembers(Fabric fabric) {
    CountDownLatch made = new CountDownLatch(3);
    fabric.run(
        5,
        world -> {
          Communicator reversed = world.split(0, -world.rank());
          MemorySegment value = longs(world.rank());
          Request any = reversed.irecv(ANY_SOURCE, ANY_TAG, value);
          if (world.rank() == 0) {
            made.await();
          } else if (world.rank() != 2) {
            spans(world, reversed.createGroup(world.group().include(3, 1, 4), 0), 3, 1, 4);
            if (world.rank() != 4) {
              spans(world, reversed.createGroup(world.group().include(1, 3), 0), 1, 3);
            }
            Communicator self = world.createGroup(world.group().include(world.rank()), 0);
            spans(world, self, world.rank());
            fabric.allocate(self, 8).free();
            self.free();
            made.countDown();
          }
          // Rank 2 is in this collective while the members make theirs.
          assertThat(reversed.allReduce(Op.SUM, 1L)).isEqualTo(5);
          reversed.send(next(reversed), 0, longs(7));
          any.await();
          assertThat(longsOf(value)).containsExactly(7);
        });
  }

  @Contract
  void tagsTellApartThreadsThatCreateGroupsAtOnce(Fabric fabric) {
    fabric.run(
        3,
        world ->
            inThreads(
                4,
                thread -> {
                  Communicator made = world.createGroup(world.group(), Integer.MAX_VALUE - thread);
                  assertThat(made.allReduce(Op.SUM, 1L << (8 * thread)))
                      .isEqualTo(3L << (8 * thread));
                }));
  }

  @Contract
  void createGroupRefusesWrongArguments(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Group all = world.group();
          refused(
              ErrorClass.GROUP,
              () -> world.createGroup(all.include(next(world)), 0),
              "createGroup");
          refused(ErrorClass.GROUP, () -> world.createGroup(Group.EMPTY, 0));
          refused(ErrorClass.TAG, () -> world.createGroup(all, -1), -1);
          refused(
              ErrorClass.NOT_SAME,
              () -> world.createGroup(all.include(world.rank(), next(world)), 3),
              3);
          Communicator self = world.createGroup(all.include(world.rank()), 0);
          refused(ErrorClass.GROUP, () -> self.createGroup(all, 0), next(world));
          self.free();
          refused(ErrorClass.COMM, () -> self.createGroup(self.group(), 0));
          spans(world, world.createGroup(all, 3), 0, 1);
        });
  }

  @Contract
  void communicatorsAndWindowsStayApartAfterUnevenHistories(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Communicator alone = world.split(world.rank(), 0);
          List<Communicator> all = new ArrayList<>(List.of(world));
          for (int i = 0; i < world.rank(); i++) {
            all.add(alone.dup());
            fabric.allocate(alone, 8);
          }
          all.add(world.dup());
          all.add(world.dup());
          for (int i = 0; i < all.size(); i++) {
            all.get(i).send(all.get(i).rank(), 0, longs(i));
          }
          for (int i = all.size() - 1; i >= 0; i--) {
            MemorySegment value = longs(-1);
            all.get(i).recv(ANY_SOURCE, ANY_TAG, value);
            assertThat(longsOf(value)).containsExactly(i);
          }
          world.barrier();
          spans(world, all.getLast(), 0, 1, 2);
          Window window = fabric.allocate(all.getLast(), 8);
          window.fence();
          window.put(next(world), 0, longs(4));
          window.fence();
          assertThat(longAt(window, 0)).isEqualTo(4);
        });
  }

  @Contract
  void aFreedCommunicatorsRequestsAndWindowsLiveOn(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Communicator copy = world.dup();
          Window window = fabric.allocate(copy, 8);
          MemorySegment buffer = zeros(MessageTest.LARGE);
          Request receive = copy.irecv(next(world), 0, buffer);
          Thread.sleep(30L * world.rank());
          Request send = copy.isend(next(world), 0, noise(1, MessageTest.LARGE));
          copy.free();
          refused(ErrorClass.COMM, copy::barrier, "barrier");
          refused(ErrorClass.COMM, () -> copy.send(0, 0, buffer), "send");
          refused(ErrorClass.COMM, copy::dup);
          refused(ErrorClass.COMM, copy::free);
          refused(ErrorClass.COMM, world::free);
          Request.waitAll(List.of(receive, send));
          assertBytes(buffer, noise(1, MessageTest.LARGE), "the pending message");
          window.fence();
          window.put(next(world), 0, longs(1));
          window.fence();
          assertThat(longAt(window, 0)).isOne();
          window.free();
        });
  }
}

package io.oriel.engine.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Heartbeats, the tree, and frames from a rank that has the secret but talks nonsense. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ControlPlaneTest {
  private static final int FUZZ_ROUNDS = Integer.getInteger("fuzz.rounds", 100);
  private static final int[] EDGES = {0, 1, 2, -1, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE};

  @Test
  void aSilentRankIsNamedToAllAndToItself() throws Exception {
    try (Planes job = new Planes(3, "2s")) {
      var others = job.joinAllBut(2);
      Socket silent = job.play(2);
      for (Member member : Planes.all(others)) {
        assertThatThrownBy(() -> member.allGather(new byte[0]))
            .hasMessageContainingAll("rank 2 failed", "ORIEL_FAILURE_TIMEOUT (2 s)");
      }
      assertThat(Planes.next(silent, Frame.Kind.FAILED).number()).isEqualTo(2);
    }
  }

  @Test
  void aSilentRankZeroIsNamedByItsOwnTimeoutAndToldSo() throws Exception {
    try (Planes job = new Planes(2, "8h")) {
      Future<Member> member = job.join(1);
      Socket silent = job.playRankZero(500);
      assertThatThrownBy(member.get()::leave).hasMessageContainingAll("rank 0 failed", "(0.5 s)");
      assertThat(Planes.next(silent, Frame.Kind.FAILED).number()).isZero();
    }
  }

  /** The test plays a rank 1 that stays in touch with rank 0, and hangs up on rank 2. */
  @Test
  void aLostLineToTheDeputyIsNoFailureWhileRankZeroAnswers() throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (Planes job = new Planes(3, "8h");
        ServerSocket door = new ServerSocket(0, 1, loopback)) {
      var joining = job.joinAllBut(Deputy.RANK);
      Socket deputy = job.play(Deputy.RANK);
      List<Member> members = Planes.all(joining);
      Planes.send(deputy, Frame.of(Frame.Kind.DEPUTY, door.getLocalPort(), loopback.getAddress()));
      try (Socket line = door.accept()) {
        Planes.welcome(line, members.getFirst().secret(), new byte[0]);
        Planes.send(line, Frame.of(Frame.Kind.ALIVE, 0));
        Planes.next(line, Frame.Kind.ALIVE);
      }
      Thread.sleep(600);
      Planes.send(deputy, Frame.of(Frame.Kind.GATHER, 0, part(1, 0)));
      gather(job, members, 0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1999ms", "9h"})
  void aTimeoutOutOfRangeIsRefused(String timeout) throws Exception {
    try (Planes job = new Planes(1, timeout)) {
      assertThatThrownBy(job.join(0)::get)
          .hasMessageContainingAll("ORIEL_FAILURE_TIMEOUT", "from 2s to 8h");
    }
  }

  /** Three levels deep, and with no heartbeat to rescue a result that the tree loses. */
  @Test
  void rankZeroSendsResultsOnlyToItsChildren() throws Exception {
    int size = 1 + Relay.FAN_OUT + Relay.FAN_OUT * Relay.FAN_OUT + 7;
    try (Planes job = new Planes(size, "8h")) {
      List<Member> members = Planes.all(job.joinAllBut(-1));
      for (int round = 0; round < 3; round++) {
        gather(job, members, round);
      }
      assertThat(members.stream().filter(Member::isRelayed)).hasSize(size - 1 - Relay.FAN_OUT);
      Planes.all(members.stream().map(member -> job.start(() -> leave(member))).toList());
      assertThat(IntStream.range(0, size)).noneMatch(rank -> job.notice(rank).isDone());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void childrenOfARelayThatRefusesOrIsMuteTurnToRankZero(boolean mute) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (Planes job = new Planes(Relay.FAN_OUT + 3, mute ? "10s" : "8h");
        ServerSocket relay = new ServerSocket(0, 2, loopback)) {
      var joining = job.joinAllBut(1);
      Socket parent = job.play(1);
      Planes.send(parent, Frame.of(Frame.Kind.RELAY, relay.getLocalPort(), loopback.getAddress()));
      if (!mute) {
        relay.accept().close();
        relay.accept().close();
      }
      List<Member> members = Planes.all(joining);
      for (int round = 0; round < 2; round++) {
        Planes.send(parent, Frame.of(Frame.Kind.GATHER, 0, part(1, round)));
        gather(job, members, round);
      }
      assertThat(members).noneMatch(Member::isRelayed);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void nonsenseEndsInANoticeAndCostsLittleMemory(int victim) throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (int seed = 0; seed < FUZZ_ROUNDS; seed++) {
      try (Planes job = new Planes(2, "8h")) {
        Future<Member> member = job.join(victim);
        Socket fuzzer = victim == 0 ? job.play(1) : job.playRankZero(Integer.MAX_VALUE);
        member.get();
        long before = threads.getTotalThreadAllocatedBytes();
        talkNonsense(fuzzer, new Random(seed * 7919L));
        assertThat(job.notice(victim).get())
            .as("seed %d", seed)
            .matches("(?s)[01] .*")
            .doesNotContain("control thread threw");
        assertThat(threads.getTotalThreadAllocatedBytes() - before).isLessThan(16 << 20);
      }
    }
  }

  private static void talkNonsense(Socket socket, Random random) {
    Frame.Kind[] kinds = Frame.Kind.values();
    try {
      for (int frames = 0; frames < 4; frames++) {
        byte[][] fields = new byte[random.nextInt(4)][];
        for (int i = 0; i < fields.length; i++) {
          fields[i] = new byte[random.nextInt(6)];
          random.nextBytes(fields[i]);
        }
        Frame.Kind kind = kinds[random.nextInt(kinds.length)];
        ByteBuffer bytes = Frame.of(kind, EDGES[random.nextInt(EDGES.length)], fields).encode();
        if (random.nextInt(3) == 0) {
          int at = random.nextBoolean() ? 0 : random.nextInt(bytes.limit() - 3);
          bytes.putInt(at, EDGES[random.nextInt(EDGES.length)]);
        }
        Channels.newChannel(socket.getOutputStream()).write(bytes);
      }
      socket.shutdownOutput();
    } catch (IOException _) {
      // The rank has hung up already.
    }
  }

  private static void gather(Planes job, List<Member> members, int round) throws Exception {
    byte[][] expected =
        IntStream.range(0, members.getFirst().size())
            .mapToObj(rank -> part(rank, round))
            .toArray(byte[][]::new);
    var calls = members.stream().map(m -> job.start(() -> m.allGather(part(m.rank(), round))));
    for (List<byte[]> result : Planes.all(calls.toList())) {
      assertThat(result.toArray(byte[][]::new)).isDeepEqualTo(expected);
    }
  }

  private static byte[] part(int rank, int round) {
    return new byte[] {(byte) rank, (byte) round};
  }

  private static Member leave(Member member) {
    member.leave();
    member.close();
    return member;
  }
}

package io.oriel.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Transport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

class TcpTransportTest extends LinkContract {
  @Test
  void anotherJobsSecretConnectsNothing() throws Exception {
    open(0, 2, SECRET);
    open(1, 2, new JobSecret(JobSecret.randomBytes(32)));
    start();
    while (failures.isEmpty()) {
      assertThat(write(1, 0, 7)).isZero();
      pollAll();
    }
    assertThat(failures).singleElement().asString().contains("does not have this job's secret");
    assertThat(statistic(0, "tcp.connections")).isZero();
  }

  @Test
  void listenerMustProveTheSecretToo() throws Exception {
    try (ServerSocket impostor = new ServerSocket(0, 1, LOOPBACK)) {
      Transport rank = open(0, 2, SECRET);
      rank.start(List.of(rank.address(), Connector.encode(LOOPBACK, impostor.getLocalPort())));
      write(0, 1, 7);
      try (Socket socket = impostor.accept()) {
        byte[] script = new byte[Handshake.NONCE_BYTES + Handshake.VERDICT_BYTES];
        script[Handshake.NONCE_BYTES] = Handshake.ACCEPTED;
        socket.getOutputStream().write(script);
        while (failures.isEmpty()) {
          assertThat(write(0, 1, 7)).isZero();
          pollAll();
        }
      }
    }
    assertThat(failures).singleElement().asString().contains("does not have this job's secret");
  }

  @Test
  void garbageAndReplayAreDenied() throws Exception {
    openJob(2);
    byte[] nonce = new byte[Handshake.NONCE_BYTES];
    Socket overheard = stranger(0);
    byte[] challenge = receive(overheard, Handshake.NONCE_BYTES);
    byte[] hello =
        ByteBuffer.allocate(Handshake.HELLO_BYTES)
            .putInt(1)
            .put(nonce)
            .put(SECRET.proof(Handshake.DIAL_ROLE, 1, 0, challenge, nonce))
            .array();
    byte[] garbage = new byte[Handshake.HELLO_BYTES];
    new Random(1).nextBytes(garbage);
    for (byte[] attempt : List.of(hello, garbage)) {
      Socket stranger = stranger(0);
      receive(stranger, Handshake.NONCE_BYTES);
      stranger.getOutputStream().write(attempt);
      assertThat(receive(stranger, Handshake.VERDICT_BYTES)[0]).isEqualTo(Handshake.DENIED);
      assertThat(stranger.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(statistic(0, "tcp.connections")).isZero();
    overheard.getOutputStream().write(hello);
    assertThat(receive(overheard, Handshake.VERDICT_BYTES)[0]).isEqualTo(Handshake.ACCEPTED);
    assertThat(failures).isEmpty();
  }

  @Test
  void rankCrowdedOutBySilentStrangersDialsAgain() throws Exception {
    openJob(2);
    Socket oldest = stranger(0);
    assertThat(write(1, 0, 7)).isZero();
    for (int i = 0; i < Connector.MAX_PENDING; i++) {
      Socket silent = stranger(0);
      while (silent.getInputStream().available() == 0) {
        ranks.get(0).poll(_ -> {});
      }
    }
    assertThat(oldest.getInputStream().readAllBytes()).hasSize(Handshake.NONCE_BYTES);
    exchange(1, 0);
    assertThat(failures).isEmpty();
  }

  @Test
  void dataPathAllocatesNothing() throws Exception {
    assumeTrue(kind.equals("epoll"), "the JDK's selector allocates");
    openJob(5);
    for (int peer = 1; peer < 5; peer++) {
      exchange(0, peer);
    }
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    IntConsumer drain = peer -> link(0, peer).read(buffer, 0, 64);
    int rounds = 10_000;
    long allocated = 0;
    for (int pass = 0; pass < 2; pass++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < rounds; i++) {
        link(1, 0).write(buffer, 0, 8, buffer, 8, 8);
        ranks.get(0).poll(drain);
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(allocated).isLessThan(rounds);
  }

  private Socket stranger(int rank) throws IOException {
    strangers.add(new Socket(LOOPBACK, Connector.decode(ranks.get(rank).address()).getPort()));
    return strangers.getLast();
  }

  private byte[] receive(Socket socket, int length) throws IOException {
    while (socket.getInputStream().available() < length) {
      pollAll();
    }
    return socket.getInputStream().readNBytes(length);
  }
}

package io.oriel.it.rdma;

import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_REJECTED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Transport;
import io.oriel.transport.rdma.verbs.ConnectionEvent;
import io.oriel.transport.rdma.verbs.ConnectionParameters;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Handshakes made by hand with RDMA CM, against transports in this JVM. Needs verbs. */
class HandshakeCases {
  private Ranks ranks;
  private RdmaEventChannel channel;
  private final List<RdmaCmId> ids = new ArrayList<>();

  @BeforeEach
  void open() throws Exception {
    ranks = new Ranks(3);
    channel = RdmaEventChannel.createEventChannel();
  }

  @AfterEach
  void close() throws IOException {
    ranks.close();
    ids.forEach(ForeignProvider.CM::destroyCmId);
    channel.destroyEventChannel();
  }

  @Test
  void garbageAndMisdirectedProofsAreRejectedWithoutHarm() throws Exception {
    byte[] negativeRank = new byte[36];
    Arrays.fill(negativeRank, (byte) -1);
    for (byte[] data :
        List.of(new byte[1], negativeRank, ranks.random(56, 1).toArray(JAVA_BYTE), request(0, 2))) {
      assertThat(dial(1, data).type()).isEqualTo(RDMA_CM_EVENT_REJECTED);
    }
    LinkCases.exchange(ranks, 0, 1);
    assertThat(ranks.failures).isEmpty();
  }

  /** These say nothing, and never look at the answer. They come faster than they are served. */
  @Test
  void silentCallersDoNotHoldUpTheRanks() throws Exception {
    List<RdmaCmId> silent = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      silent.add(routedTo(i % 2));
    }
    for (RdmaCmId id : silent) {
      id.connect(new ConnectionParameters(new byte[0], 1, 1));
    }
    LinkCases.exchange(ranks, 0, 1);
    for (int i = 0; i < silent.size(); i++) {
      assertThat(nextEvent().type()).isEqualTo(RDMA_CM_EVENT_REJECTED);
    }
    assertThat(ranks.failures).isEmpty();
  }

  @Test
  void aProofWorksOnce() throws Exception {
    assertThat(dial(2, request(0, 2)).type()).isEqualTo(RDMA_CM_EVENT_CONNECT_RESPONSE);
    assertThat(dial(2, request(0, 2)).type()).isEqualTo(RDMA_CM_EVENT_REJECTED);

    LinkCases.exchange(ranks, 0, 1);
    assertThat(dial(1, request(0, 1)).type()).isEqualTo(RDMA_CM_EVENT_REJECTED);
    LinkCases.exchange(ranks, 1, 0);
    assertThat(ranks.failures).isEmpty();
  }

  @Test
  void aListenerWithoutTheSecretIsRefused() throws Exception {
    RdmaCmId listener = newId();
    listener.bindAddr(new InetSocketAddress(socket(0).getAddress(), 0));
    listener.listen(1);
    byte[] address = ranks.get(1).address();
    ByteBuffer.wrap(address).putInt(((InetSocketAddress) listener.getSource()).getPort());
    Transport caller = ranks.add(0, 2, Ranks.SECRET, Map.of());
    caller.start(List.of(caller.address(), address));
    MemorySegment one = ranks.arena.allocate(1);
    caller.link(1).write(one, 0, 1, one, 0, 0);

    RdmaCmId call = nextEvent().getConnIdPriv();
    ids.add(call);
    call.accept(new ConnectionParameters(new byte[JobSecret.PROOF_BYTES], 1, 1));
    ranks.until(() -> !ranks.failures.isEmpty());
    assertThat(ranks.failures)
        .singleElement()
        .asString()
        .contains("did not prove the job's secret");
    assertThat(caller.link(1).write(one, 0, 1, one, 0, 0)).isZero();
  }

  private byte[] request(int from, int to) {
    byte[] proof =
        Ranks.SECRET.proof(
            "rdma dial", from, to, ranks.get(from).address(), ranks.get(to).address());
    return ByteBuffer.allocate(Integer.BYTES + proof.length).putInt(from).put(proof).array();
  }

  /** An address begins with the port, and ends with the host after 28 bytes. */
  private InetSocketAddress socket(int rank) throws IOException {
    byte[] address = ranks.get(rank).address();
    InetAddress host = InetAddress.getByAddress(Arrays.copyOfRange(address, 28, address.length));
    return new InetSocketAddress(host, ByteBuffer.wrap(address).getInt());
  }

  private ConnectionEvent dial(int rank, byte[] privateData) throws IOException {
    routedTo(rank).connect(new ConnectionParameters(privateData, 1, 1));
    return nextEvent();
  }

  private RdmaCmId routedTo(int rank) throws IOException {
    RdmaCmId id = newId();
    id.resolveAddr(new InetSocketAddress(socket(rank).getAddress(), 0), socket(rank), 10_000);
    nextEvent();
    id.resolveRoute(10_000);
    nextEvent();
    return id;
  }

  private RdmaCmId newId() throws IOException {
    ids.add(channel.createId(RdmaCm.RDMA_PS_TCP));
    return ids.getLast();
  }

  private ConnectionEvent nextEvent() {
    AtomicReference<ConnectionEvent> event = new AtomicReference<>();
    ranks.until(
        () -> {
          try {
            event.set(ForeignProvider.CM.getCmEvent(channel, 1));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          return event.get() != null;
        });
    return event.get();
  }
}

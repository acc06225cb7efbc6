package io.oriel.transport.rdma.verbs;

import static io.oriel.transport.rdma.verbs.Handles.pointer;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvQPCap;
import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** librdmacm, with the two calls that DiSNI lacks: {@link #reject} and {@link #setAckTimeout}. */
public final class ForeignCm extends RdmaCm {
  ForeignCm() {}

  @Override
  public RdmaEventChannel createEventChannel() throws IOException {
    return new Handles.EventChannel(Native.create("rdma_create_event_channel"));
  }

  @Override
  public RdmaCmId createId(RdmaEventChannel channel, short portSpace) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment id = arena.allocate(JAVA_LONG);
      Native.check("rdma_create_id", pointer(channel), id.address(), 0, portSpace);
      return ((Handles.EventChannel) channel).adopt(id.get(JAVA_LONG, 0));
    }
  }

  @Override
  public IbvQP createQP(RdmaCmId id, IbvPd pd, IbvQPInitAttr attributes) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment struct = arena.allocate(Abi.QpInitAttr.SIZEOF, Long.BYTES);
      IbvQPCap cap = attributes.cap();
      struct.set(JAVA_LONG, Abi.QpInitAttr.SEND_CQ, pointer(attributes.getSend_cq()));
      struct.set(JAVA_LONG, Abi.QpInitAttr.RECV_CQ, pointer(attributes.getRecv_cq()));
      struct.set(JAVA_INT, Abi.QpInitAttr.CAP__MAX_SEND_WR, cap.getMax_send_wr());
      struct.set(JAVA_INT, Abi.QpInitAttr.CAP__MAX_RECV_WR, cap.getMax_recv_wr());
      struct.set(JAVA_INT, Abi.QpInitAttr.CAP__MAX_SEND_SGE, cap.getMax_send_sge());
      struct.set(JAVA_INT, Abi.QpInitAttr.CAP__MAX_RECV_SGE, cap.getMax_recv_sge());
      struct.set(JAVA_INT, Abi.QpInitAttr.CAP__MAX_INLINE_DATA, cap.getMax_inline_data());
      struct.set(JAVA_INT, Abi.QpInitAttr.QP_TYPE, attributes.getQp_type());
      struct.set(JAVA_INT, Abi.QpInitAttr.SQ_SIG_ALL, attributes.getSq_sig_all());
      Native.check("rdma_create_qp", pointer(id), pointer(pd), struct.address());
      return ((Handles.CmId) id).adoptQueuePair();
    }
  }

  @Override
  public void bindAddr(RdmaCmId id, SocketAddress address) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Native.check("rdma_bind_addr", pointer(id), SocketAddresses.encode(address, arena));
    }
  }

  @Override
  public void listen(RdmaCmId id, int backlog) throws IOException {
    Native.check("rdma_listen", pointer(id), backlog);
  }

  @Override
  public void resolveAddr(
      RdmaCmId id, SocketAddress source, SocketAddress destination, int timeoutMillis)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Native.check(
          "rdma_resolve_addr",
          pointer(id),
          SocketAddresses.encode(source, arena),
          SocketAddresses.encode(destination, arena),
          timeoutMillis);
    }
  }

  @Override
  public void resolveRoute(RdmaCmId id, int timeoutMillis) throws IOException {
    Native.check("rdma_resolve_route", pointer(id), timeoutMillis);
  }

  /** Returns null if there is none. The event is a copy, and is already acknowledged. */
  @Override
  public @Nullable ConnectionEvent getCmEvent(RdmaEventChannel channel, int timeoutMillis)
      throws IOException {
    Native.awaitReadable(channel.getFd(), timeoutMillis);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment event = arena.allocate(JAVA_LONG);
      Native.Result result = Native.call("rdma_get_cm_event", pointer(channel), event.address());
      if ((int) result.value() == 0) {
        return copyAndAcknowledge((Handles.EventChannel) channel, event.get(JAVA_LONG, 0));
      }
      if (result.errno() == Abi.EAGAIN) {
        return null;
      }
      throw Native.failure("rdma_get_cm_event", result.errno());
    }
  }

  private static ConnectionEvent copyAndAcknowledge(Handles.EventChannel channel, long event)
      throws IOException {
    try {
      long id = Native.longAt(event + Abi.CmEvent.ID);
      RdmaCmId known = channel.ids.get(id);
      RdmaCmId listener = channel.ids.get(Native.longAt(event + Abi.CmEvent.LISTEN_ID));
      return new ConnectionEvent(event, listener, known == null ? channel.adopt(id) : known);
    } finally {
      Native.check("rdma_ack_cm_event", event);
    }
  }

  /** Does nothing: {@link #getCmEvent} has done it, so destroying an identifier never blocks. */
  @Override
  public int ackCmEvent(RdmaCmEvent event) {
    return 0;
  }

  /** Takes {@link ConnectionParameters}. */
  @Override
  public void connect(RdmaCmId id, RdmaConnParam parameters) throws IOException {
    handshake("rdma_connect", id, (ConnectionParameters) parameters);
  }

  /** Takes {@link ConnectionParameters}. */
  @Override
  public void accept(RdmaCmId id, RdmaConnParam parameters) throws IOException {
    handshake("rdma_accept", id, (ConnectionParameters) parameters);
  }

  private static void handshake(String function, RdmaCmId id, ConnectionParameters parameters)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      byte[] data = parameters.privateData();
      MemorySegment struct = arena.allocate(Abi.ConnParam.SIZEOF, Long.BYTES);
      struct.set(
          JAVA_LONG, Abi.ConnParam.PRIVATE_DATA, arena.allocateFrom(JAVA_BYTE, data).address());
      struct.set(JAVA_BYTE, Abi.ConnParam.PRIVATE_DATA_LEN, (byte) data.length);
      struct.set(JAVA_BYTE, Abi.ConnParam.RESPONDER_RESOURCES, parameters.getResponder_resources());
      struct.set(JAVA_BYTE, Abi.ConnParam.INITIATOR_DEPTH, parameters.getInitiator_depth());
      struct.set(JAVA_BYTE, Abi.ConnParam.RETRY_COUNT, parameters.getRetry_count());
      struct.set(JAVA_BYTE, Abi.ConnParam.RNR_RETRY_COUNT, parameters.getRnr_retry_count());
      Native.check(function, pointer(id), struct.address());
    }
  }

  public void reject(RdmaCmId id, byte[] privateData) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Native.check(
          "rdma_reject",
          pointer(id),
          arena.allocateFrom(JAVA_BYTE, privateData).address(),
          privateData.length);
    }
  }

  /** Before connecting: a packet is sent again after 4.096 microseconds times 2^exponent. */
  public void setAckTimeout(RdmaCmId id, int exponent) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long value = arena.allocateFrom(JAVA_BYTE, (byte) exponent).address();
      Native.check(
          "rdma_set_option",
          pointer(id),
          Abi.RDMA_OPTION_ID,
          Abi.RDMA_OPTION_ID_ACK_TIMEOUT,
          value,
          1);
    }
  }

  /** Returns other than 0 if there was no connection. */
  @Override
  public int disconnect(RdmaCmId id) {
    return (int) Native.call("rdma_disconnect", pointer(id)).value();
  }

  @Override
  public int destroyEventChannel(RdmaEventChannel channel) {
    channel.close();
    Native.call("rdma_destroy_event_channel", pointer(channel));
    return 0;
  }

  @Override
  public int destroyCmId(RdmaCmId id) {
    id.close();
    ((Handles.EventChannel) id.getCmChannel()).ids.remove(pointer(id));
    return (int) Native.call("rdma_destroy_id", pointer(id)).value();
  }

  @Override
  public int destroyQP(RdmaCmId id) {
    id.getQp().close();
    Native.call("rdma_destroy_qp", pointer(id));
    return 0;
  }

  /** Destroys the identifier and its queue pair, if it has one. */
  @Override
  public int destroyEp(RdmaCmId id) {
    if (id.getQp() != null && id.getQp().isOpen()) {
      destroyQP(id);
    }
    return destroyCmId(id);
  }

  @Override
  public InetSocketAddress getSrcAddr(RdmaCmId id) throws IOException {
    return SocketAddresses.decode(pointer(id) + Abi.CmId.ROUTE__ADDR__SRC_ADDR);
  }

  @Override
  public InetSocketAddress getDstAddr(RdmaCmId id) throws IOException {
    return SocketAddresses.decode(pointer(id) + Abi.CmId.ROUTE__ADDR__DST_ADDR);
  }
}

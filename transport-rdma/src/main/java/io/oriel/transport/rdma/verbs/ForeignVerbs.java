package io.oriel.transport.rdma.verbs;

import static io.oriel.transport.rdma.verbs.Handles.pointer;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.RdmaVerbs;
import com.ibm.disni.verbs.SVCDeregMr;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCPostRecv;
import com.ibm.disni.verbs.SVCPostSend;
import com.ibm.disni.verbs.SVCRegMr;
import com.ibm.disni.verbs.SVCReqNotify;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** libibverbs, with what DiSNI lacks: device queries, regions above 2 GiB and status names. */
public final class ForeignVerbs extends RdmaVerbs {
  /** {@code ibv_port_attr} grows from one release to the next. */
  private static final int PORT_ATTR_ROOM = 256;

  ForeignVerbs() {}

  public DeviceAttributes query(IbvContext context, int portNumber) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment device = arena.allocate(Abi.DeviceAttr.SIZEOF, Long.BYTES);
      MemorySegment port = arena.allocate(PORT_ATTR_ROOM, Long.BYTES);
      Native.check("ibv_query_device", pointer(context), device.address());
      Native.check("ibv_query_port", pointer(context), portNumber, port.address());
      long maxRegion = device.get(JAVA_LONG, Abi.DeviceAttr.MAX_MR_SIZE);
      return new DeviceAttributes(
          Native.stringAt(Native.longAt(pointer(context) + Abi.Context.DEVICE) + Abi.Device.NAME),
          portNumber,
          port.get(JAVA_INT, Abi.PortAttr.STATE) == Abi.IBV_PORT_ACTIVE,
          device.get(JAVA_INT, Abi.DeviceAttr.ATOMIC_CAP) != Abi.IBV_ATOMIC_NONE,
          Integer.toUnsignedLong(port.get(JAVA_INT, Abi.PortAttr.MAX_MSG_SZ)),
          maxRegion < 0 ? Long.MAX_VALUE : maxRegion,
          device.get(JAVA_INT, Abi.DeviceAttr.MAX_QP_WR),
          device.get(JAVA_INT, Abi.DeviceAttr.MAX_CQE),
          Math.min(
              device.get(JAVA_INT, Abi.DeviceAttr.MAX_QP_RD_ATOM),
              device.get(JAVA_INT, Abi.DeviceAttr.MAX_QP_INIT_RD_ATOM)));
    }
  }

  /** The library's words for a completion's status; DiSNI's enum throws on the newer ones. */
  public String describeStatus(int status) {
    return Native.stringAt(Native.call("ibv_wc_status_str", status).value());
  }

  @Override
  public IbvPd allocPd(IbvContext context) throws IOException {
    return new Handles.Pd(context, Native.create("ibv_alloc_pd", pointer(context)));
  }

  @Override
  public IbvCompChannel createCompChannel(IbvContext context) throws IOException {
    return new Handles.CompChannel(
        context, Native.create("ibv_create_comp_channel", pointer(context)));
  }

  @Override
  public IbvCQ createCQ(IbvContext context, IbvCompChannel channel, int entries, int vector)
      throws IOException {
    return new Handles.Cq(
        context,
        channel,
        Native.create("ibv_create_cq", pointer(context), entries, 0, pointer(channel), vector));
  }

  /** Takes and acknowledges an event of any queue on the channel. */
  @Override
  public boolean getCqEvent(IbvCompChannel channel, @Nullable IbvCQ ignored, int timeoutMillis) {
    Native.awaitReadable(channel.getFd(), timeoutMillis);
    return ((Handles.CompChannel) channel).takeEvent();
  }

  /** Does nothing: {@link #getCqEvent} has done it, so destroying a queue never blocks. */
  @Override
  public int ackCqEvents(IbvCQ cq, int events) {
    return 0;
  }

  @Override
  public SVCRegMr regMr(IbvPd pd, ByteBuffer buffer, int access) {
    return regMr(pd, MemorySegment.ofBuffer(buffer), access);
  }

  @Override
  public SVCRegMr regMr(IbvPd pd, long address, int length, int access) {
    return new Calls.Register(pd, address, length, access);
  }

  public SVCRegMr regMr(IbvPd pd, MemorySegment memory, int access) {
    return new Calls.Register(pd, memory.address(), memory.byteSize(), access);
  }

  @Override
  public SVCDeregMr deregMr(IbvMr region) {
    return new Calls.Deregister(region);
  }

  /** This provider offers no on-demand paging, which DiSNI spells -1. */
  @Override
  public int queryOdpSupport(IbvContext context) {
    return -1;
  }

  @Override
  public int expPrefetchMr(IbvMr region, long address, int length) throws IOException {
    throw new IOException("prefetching needs on-demand paging");
  }

  /**
   * Each execution posts what the list then holds: at most as many requests as it holds now, each
   * with at most one scatter entry.
   */
  @Override
  public SVCPostSend postSend(IbvQP qp, List<IbvSendWR> requests, @Nullable List<IbvSendWR> bad) {
    return new Posts.Send(pointer(qp), requests);
  }

  /** Reads its list as {@link #postSend} does. */
  @Override
  public SVCPostRecv postRecv(IbvQP qp, List<IbvRecvWR> requests, @Nullable List<IbvRecvWR> bad) {
    return new Posts.Receive(pointer(qp), requests);
  }

  @Override
  public SVCPollCq pollCQ(IbvCQ cq, IbvWC[] completions, int count) {
    return new Calls.Poll(pointer(cq), completions, count);
  }

  @Override
  public SVCReqNotify reqNotifyCQ(IbvCQ cq, boolean solicitedOnly) {
    return new Calls.Notify(pointer(cq), solicitedOnly);
  }

  @Override
  public int destroyCompChannel(IbvCompChannel channel) {
    channel.close();
    return (int) Native.call("ibv_destroy_comp_channel", pointer(channel)).value();
  }

  @Override
  public int deallocPd(IbvPd pd) {
    pd.close();
    return (int) Native.call("ibv_dealloc_pd", pointer(pd)).value();
  }

  @Override
  public int destroyCQ(IbvCQ cq) {
    cq.close();
    return (int) Native.call("ibv_destroy_cq", pointer(cq)).value();
  }
}

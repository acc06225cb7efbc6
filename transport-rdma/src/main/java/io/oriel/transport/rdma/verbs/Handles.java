package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** DiSNI's objects, each with the address of the C struct behind it. */
final class Handles {
  private Handles() {}

  /** Takes any object that this provider made. */
  static long pointer(Object handle) {
    return ((Handle) handle).pointer();
  }

  interface Handle {
    long pointer();
  }

  static final class EventChannel extends RdmaEventChannel implements Handle {
    /** The channel's identifiers by address. One thread at a time uses a channel. */
    final Map<Long, CmId> ids = new HashMap<>();

    private final long pointer;

    EventChannel(long pointer) throws IOException {
      super(Native.nonBlocking(Native.intAt(pointer + Abi.EventChannel.FD)));
      this.pointer = pointer;
    }

    CmId adopt(long id) throws IOException {
      CmId adopted = new CmId(this, id);
      ids.put(id, adopted);
      return adopted;
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }

  static final class CmId extends RdmaCmId implements Handle {
    private final long pointer;

    private CmId(EventChannel channel, long pointer) throws IOException {
      super(channel, null);
      this.pointer = pointer;
    }

    /** Null until the identifier is bound to a device. */
    @Override
    public @Nullable IbvContext getVerbs() throws IOException {
      long context = Native.longAt(pointer + Abi.CmId.VERBS);
      return context == 0 ? null : new Context(context);
    }

    @Override
    public byte getPort_num() {
      return (byte) Native.unsignedByteAt(pointer + Abi.CmId.PORT_NUM);
    }

    IbvQP adoptQueuePair() throws IOException {
      setQp(new Qp(Native.longAt(pointer + Abi.CmId.QP)));
      return getQp();
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }

  static final class Context extends IbvContext implements Handle {
    private final long pointer;

    Context(long pointer) throws IOException {
      super(
          Native.intAt(pointer + Abi.Context.CMD_FD),
          Native.intAt(pointer + Abi.Context.NUM_COMP_VECTORS));
      this.pointer = pointer;
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }

  static final class Pd extends IbvPd implements Handle {
    private final long pointer;

    Pd(IbvContext context, long pointer) throws IOException {
      super(context);
      this.pointer = pointer;
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }

  static final class Mr extends IbvMr implements Handle {
    private final long pointer;

    Mr(IbvPd pd, long address, long length, int access, long pointer) throws IOException {
      super(
          pd.getContext(),
          address,
          Math.clamp(length, 0, Integer.MAX_VALUE),
          access,
          Native.intAt(pointer + Abi.Mr.LKEY),
          Native.intAt(pointer + Abi.Mr.RKEY),
          Native.intAt(pointer + Abi.Mr.HANDLE));
      this.pointer = pointer;
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }

  static final class CompChannel extends IbvCompChannel implements Handle {
    private final MemorySegment getEvent = Native.function("ibv_get_cq_event");
    private final MemorySegment ackEvents = Native.function("ibv_ack_cq_events");
    private final MemorySegment queueAndContext = Native.struct(2 * Long.BYTES);
    private final long pointer;

    CompChannel(IbvContext context, long pointer) throws IOException {
      super(Native.nonBlocking(Native.intAt(pointer + Abi.CompChannel.FD)), context);
      this.pointer = pointer;
    }

    /** Takes and acknowledges one event, if there is one. One thread at a time. */
    boolean takeEvent() {
      long out = queueAndContext.address();
      if (Native.direct(getEvent, pointer, out, out + Long.BYTES) != 0) {
        return false;
      }
      Native.direct(ackEvents, queueAndContext.get(JAVA_LONG, 0), 1, 0);
      return true;
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }

  static final class Cq extends IbvCQ implements Handle {
    private final long pointer;

    Cq(IbvContext context, IbvCompChannel channel, long pointer) throws IOException {
      super(context, channel, Native.intAt(pointer + Abi.Cq.HANDLE));
      this.pointer = pointer;
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }

  static final class Qp extends IbvQP implements Handle {
    private final long pointer;

    private Qp(long pointer) throws IOException {
      super(Native.intAt(pointer + Abi.Qp.QP_NUM));
      this.pointer = pointer;
    }

    @Override
    public long pointer() {
      return pointer;
    }
  }
}

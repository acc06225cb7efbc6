package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCPostRecv;
import com.ibm.disni.verbs.SVCPostSend;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Posts of work requests, which allocate nothing. They read the request objects afresh on each
 * execution, because DiSNI's modifiers cannot change an opcode, an operand or a chain's length.
 */
final class Posts {
  private static final String NO_MODIFIERS = "change the work request itself, then execute again";

  private Posts() {}

  /** A list of C requests, each followed by its scatter entry. Both kinds begin alike. */
  private static final class Chain {
    final MemorySegment structs;

    private final long qp;
    private final String name;
    private final MemorySegment function;
    private final MemorySegment badRequest = Native.struct(Long.BYTES);
    private final int requestBytes;

    Chain(long qp, String name, int operation, int requestBytes, int capacity) {
      this.qp = qp;
      this.name = name;
      this.requestBytes = requestBytes;
      function = Native.operation(Native.longAt(qp + Abi.Qp.CONTEXT), operation);
      structs = Native.struct((long) capacity * (requestBytes + Abi.Sge.SIZEOF));
    }

    /** Fills in what both kinds share, and returns the request's offset. */
    long link(int index, int count, long id, @Nullable IbvSge entry) {
      long at = (long) index * (requestBytes + Abi.Sge.SIZEOF);
      long entryAt = at + requestBytes;
      long next = index + 1 == count ? 0 : structs.address() + entryAt + Abi.Sge.SIZEOF;
      structs.set(JAVA_LONG, at + Abi.RecvWr.WR_ID, id);
      structs.set(JAVA_LONG, at + Abi.RecvWr.NEXT, next);
      structs.set(JAVA_LONG, at + Abi.RecvWr.SG_LIST, structs.address() + entryAt);
      structs.set(JAVA_INT, at + Abi.RecvWr.NUM_SGE, entry == null ? 0 : 1);
      if (entry != null) {
        structs.set(JAVA_LONG, entryAt + Abi.Sge.ADDR, entry.getAddr());
        structs.set(JAVA_INT, entryAt + Abi.Sge.LENGTH, entry.getLength());
        structs.set(JAVA_INT, entryAt + Abi.Sge.LKEY, entry.getLkey());
      }
      return at;
    }

    void post() throws IOException {
      int error = Native.direct(function, qp, structs.address(), badRequest.address());
      if (error != 0) {
        throw Native.failure(name, error);
      }
    }
  }

  static final class Send extends SVCPostSend {
    private final List<IbvSendWR> requests;
    private final Chain chain;

    Send(long qp, List<IbvSendWR> requests) {
      this.requests = requests;
      chain =
          new Chain(
              qp, "ibv_post_send", Abi.Context.OPS__POST_SEND, Abi.SendWr.SIZEOF, requests.size());
    }

    @Override
    public SVCPostSend execute() throws IOException {
      int count = requests.size();
      for (int i = 0; i < count; i++) {
        IbvSendWR request = requests.get(i);
        IbvSge entry = request.getNum_sge() == 0 ? null : request.getSge(0);
        encode(request, chain.structs, chain.link(i, count, request.getWr_id(), entry));
      }
      if (count > 0) {
        chain.post();
      }
      return this;
    }

    private static void encode(IbvSendWR request, MemorySegment structs, long at) {
      int opcode = request.getOpcode();
      structs.set(JAVA_INT, at + Abi.SendWr.OPCODE, opcode);
      structs.set(JAVA_INT, at + Abi.SendWr.SEND_FLAGS, request.getSend_flags());
      structs.set(JAVA_INT, at + Abi.SendWr.IMM_DATA, request.getImm_data());
      if (opcode == IbvSendWR.IBV_WR_ATOMIC_FETCH_AND_ADD
          || opcode == IbvSendWR.IBV_WR_ATOMIC_CMP_AND_SWP) {
        IbvSendWR.Atomic atomic = request.getAtomic();
        structs.set(JAVA_LONG, at + Abi.SendWr.WR__ATOMIC__REMOTE_ADDR, atomic.getRemote_addr());
        structs.set(JAVA_LONG, at + Abi.SendWr.WR__ATOMIC__COMPARE_ADD, atomic.getCompare_add());
        structs.set(JAVA_LONG, at + Abi.SendWr.WR__ATOMIC__SWAP, atomic.getSwap());
        structs.set(JAVA_INT, at + Abi.SendWr.WR__ATOMIC__RKEY, atomic.getRkey());
      } else {
        IbvSendWR.Rdma rdma = request.getRdma();
        structs.set(JAVA_LONG, at + Abi.SendWr.WR__RDMA__REMOTE_ADDR, rdma.getRemote_addr());
        structs.set(JAVA_INT, at + Abi.SendWr.WR__RDMA__RKEY, rdma.getRkey());
      }
    }

    @Override
    public SendWRMod getWrMod(int index) throws IOException {
      throw new IOException(NO_MODIFIERS);
    }

    @Override
    public boolean isValid() {
      return true;
    }

    @Override
    public SVCPostSend free() {
      return this;
    }
  }

  static final class Receive extends SVCPostRecv {
    private final List<IbvRecvWR> requests;
    private final Chain chain;

    Receive(long qp, List<IbvRecvWR> requests) {
      this.requests = requests;
      chain =
          new Chain(
              qp, "ibv_post_recv", Abi.Context.OPS__POST_RECV, Abi.RecvWr.SIZEOF, requests.size());
    }

    @Override
    public SVCPostRecv execute() throws IOException {
      int count = requests.size();
      for (int i = 0; i < count; i++) {
        IbvRecvWR request = requests.get(i);
        IbvSge entry = request.getNum_sge() == 0 ? null : request.getSg_list().getFirst();
        chain.link(i, count, request.getWr_id(), entry);
      }
      if (count > 0) {
        chain.post();
      }
      return this;
    }

    @Override
    public RecvWRMod getWrMod(int index) throws IOException {
      throw new IOException(NO_MODIFIERS);
    }

    @Override
    public boolean isValid() {
      return true;
    }

    @Override
    public SVCPostRecv free() {
      return this;
    }
  }
}

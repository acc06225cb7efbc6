package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.SVCDeregMr;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCRegMr;
import com.ibm.disni.verbs.SVCReqNotify;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** DiSNI's stateful calls other than posts. The collector frees their memory. */
final class Calls {
  private Calls() {}

  static final class Register extends SVCRegMr {
    private final IbvPd pd;
    private final long address;
    private final long length;
    private final int access;
    private @Nullable IbvMr region;

    Register(IbvPd pd, long address, long length, int access) {
      this.pd = pd;
      this.address = address;
      this.length = length;
      this.access = access;
    }

    @Override
    public SVCRegMr execute() throws IOException {
      long pointer = Native.create("ibv_reg_mr", Handles.pointer(pd), address, length, access);
      region = new Handles.Mr(pd, address, length, access, pointer);
      return this;
    }

    @Override
    public IbvMr getMr() {
      return Objects.requireNonNull(region, "the call has not been executed");
    }

    @Override
    public boolean isValid() {
      return pd.isOpen();
    }

    @Override
    public SVCRegMr free() {
      return this;
    }
  }

  static final class Deregister extends SVCDeregMr {
    private final IbvMr region;

    Deregister(IbvMr region) {
      this.region = region;
    }

    @Override
    public SVCDeregMr execute() throws IOException {
      Native.check("ibv_dereg_mr", Handles.pointer(region));
      region.close();
      return this;
    }

    @Override
    public boolean isValid() {
      return region.isOpen();
    }

    @Override
    public SVCDeregMr free() {
      return this;
    }
  }

  static final class Poll extends SVCPollCq {
    private final long cq;
    private final MemorySegment function;
    private final IbvWC[] completions;
    private final int capacity;
    private final MemorySegment structs;
    private int polled;

    Poll(long cq, IbvWC[] completions, int capacity) {
      this.cq = cq;
      this.completions = completions;
      this.capacity = capacity;
      function = Native.operation(Native.longAt(cq + Abi.Cq.CONTEXT), Abi.Context.OPS__POLL_CQ);
      structs = Native.struct((long) capacity * Abi.Wc.SIZEOF);
    }

    @Override
    public SVCPollCq execute() throws IOException {
      polled = Native.direct(function, cq, capacity, structs.address());
      if (polled < 0) {
        throw new IOException("ibv_poll_cq returned " + polled);
      }
      for (int i = 0; i < polled; i++) {
        long at = (long) i * Abi.Wc.SIZEOF;
        IbvWC completion = completions[i];
        completion.setWr_id(structs.get(JAVA_LONG, at + Abi.Wc.WR_ID));
        completion.setStatus(structs.get(JAVA_INT, at + Abi.Wc.STATUS));
        completion.setOpcode(structs.get(JAVA_INT, at + Abi.Wc.OPCODE));
        completion.setVendor_err(structs.get(JAVA_INT, at + Abi.Wc.VENDOR_ERR));
        completion.setByte_len(structs.get(JAVA_INT, at + Abi.Wc.BYTE_LEN));
        completion.setImm_data(structs.get(JAVA_INT, at + Abi.Wc.IMM_DATA));
        completion.setQp_num(structs.get(JAVA_INT, at + Abi.Wc.QP_NUM));
      }
      return this;
    }

    @Override
    public int getPolls() {
      return polled;
    }

    @Override
    public boolean isValid() {
      return true;
    }

    @Override
    public SVCPollCq free() {
      return this;
    }
  }

  static final class Notify extends SVCReqNotify {
    private final long cq;
    private final MemorySegment function;
    private final boolean solicitedOnly;

    Notify(long cq, boolean solicitedOnly) {
      this.cq = cq;
      this.solicitedOnly = solicitedOnly;
      function =
          Native.operation(Native.longAt(cq + Abi.Cq.CONTEXT), Abi.Context.OPS__REQ_NOTIFY_CQ);
    }

    @Override
    public SVCReqNotify execute() throws IOException {
      int error = Native.direct(function, cq, solicitedOnly ? 1 : 0, 0);
      if (error != 0) {
        throw Native.failure("ibv_req_notify_cq", error);
      }
      return this;
    }

    @Override
    public boolean isValid() {
      return true;
    }

    @Override
    public SVCReqNotify free() {
      return this;
    }
  }
}

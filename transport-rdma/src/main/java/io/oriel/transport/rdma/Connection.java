package io.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.RdmaCmId;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;

/** One end of a connection, or of an attempt at one: its identifier and its queue pair. */
final class Connection {
  private static final int INLINE_BYTES = 256;

  final RdmaCmId id;
  final Peer peer;
  final boolean dialled;

  private long sendTag;
  private int inlineBytes = INLINE_BYTES;

  Connection(RdmaCmId id, Peer peer, boolean dialled) {
    this.id = id;
    this.peer = peer;
    this.dialled = dialled;
  }

  /** Creates the queue pair and posts its receives, which must precede the handshake. */
  void prepare(Adapter adapter) throws IOException, UnavailableException {
    Completions.Reservation place = adapter.completions.reserve(this);
    sendTag = place.sendTag();
    IbvQPInitAttr attributes = new IbvQPInitAttr();
    attributes.setQp_type(IbvQP.IBV_QPT_RC);
    attributes.setSend_cq(place.cq());
    attributes.setRecv_cq(place.cq());
    attributes.cap().setMax_send_wr(adapter.limits.sendDepth());
    attributes.cap().setMax_recv_wr(RdmaLink.SLOTS);
    attributes.cap().setMax_send_sge(1);
    attributes.cap().setMax_recv_sge(1);
    IbvQP qp = createQueuePair(adapter.pd, attributes);
    if (!peer.isSelf()) {
      peer.link.attach(qp, place.receiveTag());
    }
  }

  /** Verbs has no query for the inline limit; a device refuses a queue pair that exceeds it. */
  private IbvQP createQueuePair(IbvPd pd, IbvQPInitAttr attributes) throws IOException {
    while (true) {
      attributes.cap().setMax_inline_data(inlineBytes);
      try {
        return id.createQP(pd, attributes);
      } catch (IOException e) {
        if (inlineBytes == 0) {
          throw e;
        }
        inlineBytes /= 2;
      }
    }
  }

  void startSending() throws IOException {
    peer.sends.attach(id.getQp(), sendTag, inlineBytes);
  }

  void complete(IbvWC completion, boolean receive, int slot) {
    if (!id.isOpen()) {
      return;
    }
    if (completion.getStatus() != 0) {
      peer.fail(
          "its RDMA connection broke ("
              + ForeignProvider.VERBS.describeStatus(completion.getStatus())
              + ")");
    } else if (receive) {
      peer.link.received(slot, completion.getByte_len(), completion.getImm_data());
    } else {
      peer.sends.retireThrough(slot);
      peer.link.returnCredits();
    }
  }

  /** Afterwards the device touches no memory for this connection. */
  void close() {
    if (id.isOpen()) {
      ForeignProvider.CM.disconnect(id);
      ForeignProvider.CM.destroyEp(id);
    }
  }
}

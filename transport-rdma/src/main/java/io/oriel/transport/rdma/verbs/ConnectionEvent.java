package io.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A copy of a connection manager's event, with its status and private data. */
public final class ConnectionEvent extends RdmaCmEvent {
  private final byte[] privateData;
  private final String description;

  ConnectionEvent(long event, @Nullable RdmaCmId listener, RdmaCmId id) throws IOException {
    super(Native.intAt(event + Abi.CmEvent.EVENT), listener, id);
    status = Native.intAt(event + Abi.CmEvent.STATUS);
    long data = Native.longAt(event + Abi.CmEvent.PARAM__CONN__PRIVATE_DATA);
    int length = Native.unsignedByteAt(event + Abi.CmEvent.PARAM__CONN__PRIVATE_DATA_LEN);
    privateData = Native.bytesAt(data, data == 0 ? 0 : length);
    description = Native.stringAt(Native.call("rdma_event_str", getEvent()).value());
  }

  /** Events newer than DiSNI count as connection errors. */
  public EventType type() {
    EventType[] types = EventType.values();
    return event < types.length ? types[event] : EventType.RDMA_CM_EVENT_CONNECT_ERROR;
  }

  /** The first bytes that the peer sent, padded with zeros as they are on the wire. */
  public byte[] privateData(int length) {
    return Arrays.copyOf(privateData, length);
  }

  @Override
  public String toString() {
    return description + ", status " + status;
  }
}

package io.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.RdmaConnParam;

/** Adds private data and read depths, which DiSNI's class refuses to set. */
public final class ConnectionParameters extends RdmaConnParam {
  private final byte[] privateData;

  public ConnectionParameters(byte[] privateData, int reads, int retries) {
    this.privateData = privateData.clone();
    responder_resources = (byte) reads;
    initiator_depth = (byte) reads;
    retry_count = (byte) retries;
  }

  byte[] privateData() {
    return privateData;
  }
}

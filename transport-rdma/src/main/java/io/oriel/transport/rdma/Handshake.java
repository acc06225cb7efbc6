package io.oriel.transport.rdma;

import io.oriel.spi.JobSecret;
import io.oriel.transport.rdma.verbs.ConnectionEvent;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The private data with which both ends prove the job's secret. A proof covers its role, both ranks
 * and both ranks' nonces, so it is worthless in any other direction, pair or run.
 */
record Handshake(JobSecret secret, int rank, Endpoint own) {
  private static final String DIAL = "rdma dial";
  private static final String ACCEPT = "rdma accept";
  private static final int REQUEST_BYTES = Integer.BYTES + JobSecret.PROOF_BYTES;

  static int claimedRank(ConnectionEvent request) {
    return ByteBuffer.wrap(request.privateData(Integer.BYTES)).getInt();
  }

  byte[] request(Peer peer) {
    return ByteBuffer.allocate(REQUEST_BYTES).putInt(rank).put(prove(DIAL, peer)).array();
  }

  byte[] reply(Peer peer) {
    return prove(ACCEPT, peer);
  }

  boolean isGenuineRequest(ConnectionEvent request, int claimed, Endpoint endpoint) {
    byte[] proof =
        Arrays.copyOfRange(request.privateData(REQUEST_BYTES), Integer.BYTES, REQUEST_BYTES);
    return secret.verify(proof, DIAL, claimed, rank, endpoint.encode(), own.encode());
  }

  boolean isGenuineReply(ConnectionEvent reply, Peer peer) {
    byte[] proof = reply.privateData(JobSecret.PROOF_BYTES);
    return secret.verify(proof, ACCEPT, peer.rank, rank, peer.endpoint.encode(), own.encode());
  }

  private byte[] prove(String role, Peer peer) {
    return secret.proof(role, rank, peer.rank, own.encode(), peer.endpoint.encode());
  }
}

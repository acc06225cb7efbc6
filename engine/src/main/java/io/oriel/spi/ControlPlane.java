package io.oriel.spi;

import java.net.InetAddress;
import java.util.List;

/** A job's membership: address exchange and failure notices. It never depends on RDMA. */
public interface ControlPlane extends AutoCloseable {
  int rank();

  int size();

  /** The same on every rank, and different in every run. */
  JobSecret secret();

  /** This host's address as peers reach it; loopback in a job on one host. */
  InetAddress address();

  /**
   * Collective, from one thread at a time: every rank's bytes, in rank order.
   *
   * @throws io.oriel.OrielException PROC_FAILED, naming the rank, if the job has failed or fails
   *     meanwhile
   */
  List<byte[]> allGather(byte[] contribution);

  /** Tells every rank, this one included, that a rank failed. Any thread; never waits for long. */
  void reportFailure(int rank, String reason);

  /**
   * Collective: waits until all ranks have called it. From then on a rank may go without failing.
   *
   * @throws io.oriel.OrielException PROC_FAILED, as for {@link #allGather}
   */
  void leave();

  /** Releases threads and sockets. Without {@link #leave}, peers see this rank as failed. */
  @Override
  void close();
}

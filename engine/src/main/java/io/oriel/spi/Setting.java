package io.oriel.spi;

import java.util.Locale;

/** Every setting. Each is an environment variable and, taking precedence, a system property. */
public enum Setting {
  /** The transports to try, in order. */
  TRANSPORT,
  /** This process's rank. */
  RANK,
  /** The number of ranks. */
  SIZE,
  /** Where rank 0 listens for the others. */
  COORDINATOR,
  /** A file that holds the job's secret, readable by its owner alone. */
  SECRET_FILE,
  /** How long to wait for all ranks to join. */
  JOIN_TIMEOUT,
  /** How long a rank may stay silent before it counts as failed. */
  FAILURE_TIMEOUT,
  /** The network for TCP traffic between hosts: interfaces or subnets, best first. */
  NETWORK,
  /** Whether TCP traffic is encrypted: on or off. */
  TLS,
  /** The RDMA port to use: devices, devices with ports, interfaces or subnets, best first. */
  RDMA_DEVICE,
  /** How long a call waits before it logs what for. */
  WAIT_WARNING,
  /**
   * The longest that C and Fortran ranks exercise the common calls in MPI_Init, for the JIT's sake.
   */
  WARM_UP,
  /** The first port on which a host's ranks serve metrics. */
  METRICS_PORT,
  /** A directory for the report that rank 0 writes when the job finishes. */
  REPORT,
  /** Lowers the size of one verbs work request below the device's limit. */
  RDMA_MAX_MESSAGE,
  /** Lowers the size of one memory region below the device's limit. */
  RDMA_MAX_REGION,
  /** Caps the bytes that a rank registers in all. */
  RDMA_MAX_REGISTERED;

  /** For example {@code ORIEL_SECRET_FILE}. */
  public String variable() {
    return "ORIEL_" + name();
  }

  /** For example {@code oriel.secret.file}. */
  public String property() {
    return variable().toLowerCase(Locale.ROOT).replace('_', '.');
  }
}

package io.oriel.engine.control;

import io.oriel.spi.JobSecret;
import java.time.Duration;

/**
 * What a rank knows of its job before it joins.
 *
 * @param key the secret file's content, from which each run derives its own secret
 */
record Invitation(
    int rank, int size, String version, Rendezvous rendezvous, JobSecret key, Duration timeout) {
  static final int NONCE_BYTES = 32;
  static final String MEMBER_ROLE = "control member";
  static final String COORDINATOR_ROLE = "control coordinator";

  JobSecret secretOfRun(byte[] runNonce) {
    return new JobSecret(key.proof("run", 0, 0, runNonce));
  }
}

package io.oriel.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The key that a job's ranks share. Peers exchange proofs of it, never the key. Thread-safe. */
public final class JobSecret {
  public static final int PROOF_BYTES = 32;

  private static final String ALGORITHM = "HmacSHA256";
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec key;

  public JobSecret(byte[] key) {
    this.key = new SecretKeySpec(key, ALGORITHM);
  }

  public static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  /** An HMAC over a role, such as "tcp dial", both ranks, and the handshake's nonces. */
  public byte[] proof(String role, int prover, int verifier, byte[]... nonces) {
    Mac mac = newMac();
    mac.update(ByteBuffer.allocate(8).putInt(prover).putInt(verifier).array());
    updateDelimited(mac, role.getBytes(UTF_8));
    for (byte[] nonce : nonces) {
      updateDelimited(mac, nonce);
    }
    return mac.doFinal();
  }

  /** Checks a peer's proof in constant time. */
  public boolean verify(byte[] proof, String role, int prover, int verifier, byte[]... nonces) {
    return MessageDigest.isEqual(proof, proof(role, prover, verifier, nonces));
  }

  private static void updateDelimited(Mac mac, byte[] field) {
    mac.update(ByteBuffer.allocate(4).putInt(field.length).array());
    mac.update(field);
  }

  private Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + ALGORITHM, e);
    }
  }
}

package io.oriel.transport.tcp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;

/**
 * A rank's key for one run, which never leaves its memory, in the least certificate that TLS takes.
 * Peers go by a proof of the job's secret over its bytes, and never by its name or dates.
 */
record Identity(PrivateKey key, X509Certificate certificate) {
  private static final String ALGORITHM = "Ed25519";

  // The JDK has no API to make a certificate. These are DER's tags, and two object identifiers.
  private static final int INTEGER = 0x02;
  private static final int BIT_STRING = 0x03;
  private static final int OBJECT_ID = 0x06;
  private static final int UTF8_STRING = 0x0c;
  private static final int GENERALIZED_TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final int SET = 0x31;
  private static final byte[] ED25519 = {0x2b, 0x65, 0x70};
  private static final byte[] COMMON_NAME = {0x55, 0x04, 0x03};

  static Identity generate() throws GeneralSecurityException {
    KeyPair pair = KeyPairGenerator.getInstance(ALGORITHM).generateKeyPair();
    byte[] algorithm = der(SEQUENCE, der(OBJECT_ID, ED25519));
    byte[] name =
        der(
            SEQUENCE,
            der(SET, der(SEQUENCE, der(OBJECT_ID, COMMON_NAME), text(UTF8_STRING, "Oriel"))));
    byte[] always =
        der(
            SEQUENCE,
            text(GENERALIZED_TIME, "19700101000000Z"),
            text(GENERALIZED_TIME, "99991231235959Z"));
    byte[] serial = der(INTEGER, new byte[] {1});
    byte[] body =
        der(SEQUENCE, serial, algorithm, name, always, name, pair.getPublic().getEncoded());
    Signature signer = Signature.getInstance(ALGORITHM);
    signer.initSign(pair.getPrivate());
    signer.update(body);
    byte[] signed = der(SEQUENCE, body, algorithm, der(BIT_STRING, new byte[1], signer.sign()));
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    return new Identity(
        pair.getPrivate(),
        (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(signed)));
  }

  private static byte[] text(int tag, String value) {
    return der(tag, value.getBytes(US_ASCII));
  }

  /** Nothing here is longer than 255 bytes. */
  private static byte[] der(int tag, byte[]... parts) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      content.writeBytes(part);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (content.size() > Byte.MAX_VALUE) {
      out.write(0x81);
    }
    out.write(content.size());
    out.writeBytes(content.toByteArray());
    return out.toByteArray();
  }
}

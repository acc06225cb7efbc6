package io.oriel.transport.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.spi.JobSecret;
import io.oriel.spi.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.Security;
import java.util.List;
import org.junit.jupiter.api.Test;

class TlsTransportTest extends LinkContract {
  static {
    // A long run changes keys every 128 GiB; these tests do so in the midst of their streams.
    Security.setProperty("jdk.tls.keyLimits", "AES/GCM/NoPadding KeyUpdate 2^18");
  }

  TlsTransportTest() {
    tls = true;
  }

  @Test
  void ranksThatDisagreeAreNamed() throws Exception {
    open(0, 2, SECRET);
    tls = false;
    open(1, 2, SECRET);
    assertThatThrownBy(this::start)
        .hasMessageStartingWith("ORIEL_TLS is on for rank 0, but off for rank 1");
  }

  @Test
  void aTapSeesNoDataAndCannotChangeAny() throws Exception {
    Transport first = open(0, 2, SECRET);
    Transport second = open(1, 2, SECRET);
    byte[] text = "what only the two ranks may know".getBytes(ISO_8859_1);
    MemorySegment message = Arena.ofAuto().allocateFrom(JAVA_BYTE, text);
    try (ServerSocket tap = new ServerSocket(0, 1, LOOPBACK)) {
      byte[] genuine = second.address();
      byte[] diverted = genuine.clone();
      ByteBuffer.wrap(diverted).putChar(JobSecret.PROOF_BYTES, (char) tap.getLocalPort());
      first.start(List.of(first.address(), diverted));
      second.start(List.of(first.address(), genuine));
      link(0, 1).write(message, 0, text.length, message, 0, 0);
      try (Socket near = tap.accept();
          Socket far =
              new Socket(LOOPBACK, ByteBuffer.wrap(genuine).getChar(JobSecret.PROOF_BYTES))) {
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        int sent = 0;
        int received = 0;
        while (received < text.length) {
          sent += link(0, 1).write(message, sent, text.length - sent, message, 0, 0);
          pollAll();
          far.getOutputStream().write(overhear(near, seen));
          near.getOutputStream().write(overhear(far, seen));
          received += link(1, 0).read(buffer, received, text.length);
        }
        assertThat(buffer.asSlice(0, text.length).mismatch(message)).isEqualTo(-1);
        assertThat(seen.toString(ISO_8859_1)).doesNotContain("two ranks");

        assertThat(write(0, 1, 7)).isOne();
        byte[] record = {};
        while (record.length == 0) {
          record = overhear(near, seen);
        }
        record[record.length - 1] ^= 1;
        far.getOutputStream().write(record);
        while (failures.isEmpty()) {
          assertThat(link(1, 0).read(buffer, 0, 1)).isZero();
        }
        assertThat(failures.getFirst()).startsWith("0: ").contains("failed TLS's checks");
      }
    }
  }

  /**
   * Someone on the path can pass the handshake of the secret along, and then speak TLS with a key
   * of their own. Here a rank whose published proof is for another key stands in for them.
   */
  @Test
  void aCertificateThatTheSecretDoesNotCoverIsRefusedByEitherEnd() throws Exception {
    for (int victim = 0; victim < 2; victim++) {
      open(0, 2, SECRET);
      open(1, 2, SECRET);
      int other = 1 - victim;
      List<byte[]> addresses = ranks.stream().map(Transport::address).toList();
      ranks.get(other).start(addresses);
      byte[] proof = new Credentials(SECRET, other).ownProof();
      System.arraycopy(proof, 0, addresses.get(other), 0, proof.length);
      ranks.get(victim).start(addresses);
      while (failures.isEmpty()) {
        assertThat(write(victim, other, 7)).isZero();
        write(other, victim, 7);
        assertThat(link(victim, other).read(buffer, 0, 1)).isZero();
        pollAll();
      }
      assertThat(failures.getFirst()).contains("the certificate is not rank " + other + "'s");
      closeAll();
      failures.clear();
    }
  }

  private static byte[] overhear(Socket socket, ByteArrayOutputStream log) throws IOException {
    byte[] bytes = socket.getInputStream().readNBytes(socket.getInputStream().available());
    log.writeBytes(bytes);
    return bytes;
  }
}

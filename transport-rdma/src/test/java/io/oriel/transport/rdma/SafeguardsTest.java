package io.oriel.transport.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.spi.JobSecret;
import io.oriel.spi.Safeguards;
import io.oriel.spi.Settings;
import io.oriel.spi.TransportContext;
import java.net.InetAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SafeguardsTest {
  @ParameterizedTest
  @CsvSource({"2s, 0.9", "30s, 15.0", "8h, 30.0"})
  void retriesEndWithinTheFailureTimeout(String timeout, double seconds) {
    Settings settings = new Settings(Map.of("ORIEL_FAILURE_TIMEOUT", timeout));
    int exponent = new Patience(Safeguards.longestPause(settings)).ackExponent();
    assertThat(7 * 4.096e-6 * (1 << exponent)).isBetween(seconds, seconds + 0.1);
  }

  @ParameterizedTest
  @CsvSource({"1, 256", "64, 256", "65, 128", "256, 64", "257, 32", "1048576, 32"})
  void receiveBuffersShrinkAsTheJobGrows(int ranks, int kibibytesPerPeer) {
    assertThat(RdmaLink.SLOTS * RdmaLink.slotBytes(ranks)).isEqualTo(kibibytesPerPeer << 10);
  }

  @Test
  void aJobThatAsksForEncryptionDoesNotGetRdma() {
    TransportContext context =
        new TransportContext(
            0,
            1,
            InetAddress.getLoopbackAddress(),
            new JobSecret(JobSecret.randomBytes(32)),
            new Settings(Map.of("ORIEL_TLS", "On")),
            (_, _) -> {});
    assertThatThrownBy(() -> new RdmaTransportProvider().open(context))
        .hasMessageStartingWith("ORIEL_TLS is on, but RDMA traffic cannot be encrypted");
  }
}

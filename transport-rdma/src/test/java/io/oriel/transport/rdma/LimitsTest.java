package io.oriel.transport.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.spi.Settings;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.DeviceAttributes;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The decisions about devices that Soft-RoCE cannot imitate. */
class LimitsTest {
  private static final Limits DEFAULTS = Limits.of(new Settings(Map.of()));

  @Test
  void aSmallDeviceLowersEveryLimit() throws Exception {
    DeviceAttributes small =
        new DeviceAttributes("small0", 1, true, true, 1000, 100_000, 100, 300, 2);
    assertThat(DEFAULTS.on(small)).isEqualTo(new Limits(1000, 65_536, Long.MAX_VALUE, 64, 300, 2));
  }

  @Test
  void oneConnectionAlwaysFitsACompletionQueue() throws Exception {
    for (int entries = 64; entries < 1000; entries++) {
      Limits limits =
          DEFAULTS.on(new DeviceAttributes("d", 1, true, true, 4096, 4096, 4096, entries, 1));
      assertThat(limits.completionsPerConnection()).isLessThanOrEqualTo(entries);
    }
  }

  @Test
  void unfitDevicesAreDeclined() {
    assertDeclined(
        new DeviceAttributes("siw0", 1, true, false, 4096, 4096, 4096, 4096, 1),
        "siw0 has no atomics");
    assertDeclined(
        new DeviceAttributes("mlx5_0", 2, false, true, 4096, 4096, 4096, 4096, 1),
        "down (mlx5_0 port 2)");
    assertDeclined(
        new DeviceAttributes("tiny0", 1, true, true, 4096, 4096, 8, 4096, 1),
        "queues of 8 entries");
  }

  @Test
  void settingsTooSmallToWorkAreErrors() {
    assertThatThrownBy(() -> Limits.of(new Settings(Map.of("ORIEL_RDMA_MAX_MESSAGE", "7"))))
        .hasMessageContainingAll("ORIEL_RDMA_MAX_MESSAGE", "at least 8");
    assertThatThrownBy(() -> Limits.of(new Settings(Map.of("ORIEL_RDMA_MAX_REGION", "1k"))))
        .hasMessageContainingAll("ORIEL_RDMA_MAX_REGION", "at least 4096");
  }

  @Test
  void theProbeTellsByteOrdersApart() throws Exception {
    assertThat(AtomicProbe.isReversed(0x0102030405060708L, 0x0102030405060709L)).isFalse();
    assertThat(AtomicProbe.isReversed(0x0807060504030201L, 0x0102030405060709L)).isTrue();
    assertThatThrownBy(() -> AtomicProbe.isReversed(0x0807060504030201L, 0x0202030405060708L))
        .hasMessageContaining("byte order");
  }

  private static void assertDeclined(DeviceAttributes device, String reason) {
    assertThatThrownBy(() -> DEFAULTS.on(device))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(reason);
  }
}

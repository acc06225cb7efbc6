package io.oriel.engine.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ProtocolException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AnnouncementTest {
  private static final String SECRET = "0123456789abcdef".repeat(4);

  @Test
  void theLongestFitsInALaunchersValue() throws ProtocolException {
    InetAddress longest = InetAddress.ofLiteral("2001:1db8:ffff:ffff:ffff:ffff:ffff:ffff");
    Announcement full = of(Collections.nCopies(Announcement.MAX_ADDRESSES, longest));
    assertThat(full.encode()).matches("[-a-z0-9.,:]{1,900}");
    assertThat(Announcement.parse(full.encode())).isEqualTo(full);
    assertThat(full.toString()).doesNotContain(SECRET);
  }

  @Test
  void neighboursComeFirstAndOwnAddressesNever() {
    List<HostAddress> own =
        List.of(
            new HostAddress("docker0", InetAddress.ofLiteral("203.0.113.1"), 24, false),
            new HostAddress("eth0", InetAddress.ofLiteral("198.51.100.2"), 24, true));
    assertThat(of(addresses("203.0.113.1", "192.0.2.1", "198.51.100.1")).from(own))
        .isEqualTo(addresses("198.51.100.1", "192.0.2.1"));
  }

  @Test
  void mangledTextIsRefusedWithoutBeingQuoted() {
    String good = of(addresses("192.0.2.1", "2001:db8::1")).encode();
    int refused = 0;
    for (int seed = 0; seed < 10_000; seed++) {
      Random random = new Random(seed);
      int at = random.nextInt(good.length());
      String filler = String.valueOf(",.:%09fx[".charAt(random.nextInt(9)));
      String text =
          new StringBuilder(good)
              .replace(at, at + random.nextInt(4), filler.repeat(random.nextInt(4)))
              .toString();
      try {
        Announcement parsed = Announcement.parse(text);
        assertThat(parsed.port()).as(text).isBetween(1, 65535);
        assertThat(parsed.secret()).as(text).matches("[0-9a-f]{64}");
      } catch (ProtocolException e) {
        assertThat(e).as(text).hasNoCause().hasMessageNotContaining("0123");
        refused++;
      }
    }
    assertThat(refused).isBetween(1_000, 9_900);
  }

  private static Announcement of(List<InetAddress> addresses) {
    return new Announcement(ThisHost.identity(), SECRET, 65535, false, addresses);
  }

  private static List<InetAddress> addresses(String... literals) {
    return Stream.of(literals).map(InetAddress::ofLiteral).toList();
  }
}

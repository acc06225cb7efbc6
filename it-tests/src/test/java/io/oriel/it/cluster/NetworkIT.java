package io.oriel.it.cluster;

import static io.oriel.it.cluster.Census.LIMIT;
import static io.oriel.it.cluster.Census.line;
import static io.oriel.it.cluster.Hosts.address;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranks that join through the environment, on hosts with several interfaces and odd names. */
class NetworkIT {
  @TempDir Path directory;
  private final Map<String, String> environment = new HashMap<>();
  private Hosts hosts;

  @BeforeEach
  void makeHosts() throws Exception {
    hosts = new Hosts(3, directory);
    environment.put("ORIEL_SIZE", "2");
    environment.put("ORIEL_COORDINATOR", "node0:7400");
    environment.put("ORIEL_SECRET_FILE", secret("the secret of this job"));
  }

  @AfterEach
  void closeHosts() throws Exception {
    if (hosts != null) {
      hosts.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"fast0,192.0.2.", "'ib9, 2001:db8::/64',2001:db8:0:0:0:0:0:"})
  void aSettingChoosesTheNetwork(String choice, String prefix) throws Exception {
    hosts.addNetwork("fast0");
    for (int host = 0; host < 2; host++) {
      hosts.shell(host, "ip address add 192.0.2." + (host + 1) + "/24 dev fast0");
      addIpv6(host, "fast0");
    }
    environment.put("ORIEL_NETWORK", choice);
    assertJoined(start(0, 0), prefix + 1, start(1, 1), prefix + 2);
  }

  @Test
  void aNetworkThatOneHostLacksIsNamedOnBoth() throws Exception {
    environment.put("ORIEL_NETWORK", address(0));
    Command first = start(0, 0);
    for (Command rank : new Command[] {start(1, 1), first}) {
      Command.Result result = rank.await(LIMIT);
      assertThat(result.status()).isNotZero();
      assertThat(result.err()).contains("ORIEL_NETWORK is", "eth0 " + address(1) + "/24");
    }
  }

  @Test
  void hostsWithOnlyIpv6() throws Exception {
    for (int host = 0; host < 2; host++) {
      hosts.shell(host, "ip -4 address flush dev eth0");
      addIpv6(host, "eth0");
      hosts.resolve(host, "2001:db8::1 node0");
    }
    assertJoined(start(0, 0), "2001:db8:0:0:0:0:0:1", start(1, 1), "2001:db8:0:0:0:0:0:2");
  }

  /** To rank 0's host, its own name means only the bridge. */
  @Test
  void bothHostsHaveABridgeWithTheSameAddress() throws Exception {
    for (int host = 0; host < 2; host++) {
      hosts.shell(
          host, "ip link add docker0 up type bridge; ip address add 203.0.113.1/24 dev docker0");
    }
    hosts.resolve(0, "203.0.113.1 node0");
    hosts.resolve(1, "203.0.113.1 node0\n" + address(0) + " node0");
    environment.put("ORIEL_SIZE", "3");
    Command first = start(0, 0);
    Command neighbour = start(1, 0);
    assertThat(Census.lines(start(2, 1))).containsExactly(line(2, 3, 1, address(1), 0));
    assertThat(Census.lines(neighbour)).containsExactly(line(1, 3, 0, address(0), 1));
    assertThat(Census.lines(first)).containsExactly(line(0, 3, 0, address(0), 0));
  }

  /** Rank 0 starts only once rank 1 has met the other job. */
  @Test
  void anAddressAtWhichAnotherJobAnswersIsPassedOver() throws Exception {
    String ours = environment.put("ORIEL_SECRET_FILE", secret("the secret of another job"));
    Command other = start(0, 2);
    environment.put("ORIEL_SECRET_FILE", ours);
    hosts.resolve(1, address(2) + " node0\n" + address(0) + " node0");
    Command second = start(1, 1);
    hosts.shell(2, "until ss -Htn state time-wait | grep -q :7400; do sleep 0.05; done");
    assertJoined(start(0, 0), address(0), second, address(1));
    assertThat(other.process().isAlive()).isTrue();
  }

  /** As in a pod: the name comes late, and the secret is a link into a read-only volume. */
  @Test
  void anIndexedJobOfKubernetes() throws Exception {
    Path volume = Files.createDirectory(directory.resolve("volume"));
    for (int host = 0; host < 2; host++) {
      hosts.shell(
          host,
          """
          mount -t tmpfs tmpfs '%1$s'
          cd '%1$s'
          mkdir ..1
          echo the secret of this pod >..1/secret
          chmod %2$s ..1/secret
          ln -s ..1 ..data
          ln -s ..data/secret secret
          mount -o remount,bind,ro '%1$s'
          """
              .formatted(volume, Hosts.AS_ROOT ? "0440" : "0400"));
    }
    environment.put("ORIEL_SECRET_FILE", volume + "/secret");
    environment.put("ORIEL_COORDINATOR", "oriel-0.oriel:7400");
    environment.put("ORIEL_SERVICE_HOST", "192.0.2.9");
    environment.put("ORIEL_PORT", "tcp://192.0.2.9:7400");
    Command second = start(1, 1);
    String thread = "/proc/" + second.process().pid() + "/task/*/comm";
    hosts.shell(1, "until grep -qs oriel-control " + thread + "; do sleep 0.05; done");
    Command first = start(0, 0);
    hosts.shell(0, "until ss -Hltn | grep -q :7400; do sleep 0.05; done");
    hosts.resolve(1, address(0) + " oriel-0.oriel");
    assertJoined(first, address(0), second, address(1));
  }

  private static void assertJoined(Command first, String at, Command second, String secondAt)
      throws Exception {
    assertThat(Census.lines(second)).containsExactly(line(1, 2, 1, secondAt, 0));
    assertThat(Census.lines(first)).containsExactly(line(0, 2, 0, at, 0));
  }

  private void addIpv6(int host, String device) throws Exception {
    hosts.shell(host, "ip address add 2001:db8::%d/64 dev %s nodad".formatted(host + 1, device));
  }

  private String secret(String text) throws Exception {
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    return Files.writeString(Files.createTempFile(directory, "secret", "", ownerOnly), text)
        .toString();
  }

  private Command start(int rank, int host) throws Exception {
    ProcessBuilder builder = hosts.on(host, Census.under(""));
    builder.environment().putAll(environment);
    builder.environment().put("ORIEL_RANK", Integer.toString(rank));
    return hosts.start(builder);
  }
}

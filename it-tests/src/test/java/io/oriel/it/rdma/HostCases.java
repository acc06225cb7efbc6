package io.oriel.it.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Hosts that are set up badly. These cases change the machine, so they run only in the guest, and
 * in a JVM that has not opened the device: deleting a device waits for its users.
 */
class HostCases {
  private static final String ADDRESS = "ip address replace $SOFTROCE_ADDR/24 dev dummy0";

  @BeforeAll
  static void onlyInTheGuest() throws IOException {
    assertThat(Files.readString(Path.of("/proc/sys/kernel/hostname"))).isEqualTo("softroce\n");
  }

  @Test
  void noDevice() throws Exception {
    assertThat(openWhile("rdma link delete rxe0", "rdma link add rxe0 type rxe netdev dummy0"))
        .contains("no RDMA device", "use tcp");
  }

  @Test
  void portDown() throws Exception {
    assertThat(openWhile("ip link set dummy0 down", "ip link set dummy0 up"))
        .contains("down (rxe0 port 1)", "cable");
  }

  @Test
  void noAddress() throws Exception {
    assertThat(openWhile("ip -4 address flush dev dummy0", ADDRESS))
        .contains("no IP address is on an active RDMA port");
  }

  @Test
  void onlyAnIpv6Address() throws Exception {
    String six = " 2001:db8::1/64 dev dummy0";
    assertThat(
            openWhile(
                "ip -4 address flush dev dummy0; ip address add" + six + " nodad",
                "ip address delete" + six + "; " + ADDRESS))
        .isEqualTo("opened");
  }

  @Test
  void missingLibrary() throws Exception {
    String library = "$(readlink -f /usr/lib/x86_64-linux-gnu/librdmacm.so.1)";
    String hide = "mount --bind /dev/null " + library;
    assertThat(openWhile(hide, "umount " + library))
        .contains("librdmacm.so.1 cannot be loaded", "install");
  }

  @Test
  void theMemlockLimitIsNamedAndEightMebibytesSuffice() throws Exception {
    assertThat(open(unprivileged(1 << 20)))
        .contains("cannot register 2097152 bytes", "memlock limit is 1048576 bytes", "ulimit -l");
    assertThat(open(unprivileged(8 << 20))).isEqualTo("opened");
  }

  @Test
  void theHostNameResolvesToAnInterfaceWithoutRdma(@TempDir Path directory) throws Exception {
    shell(
        "ip link add aux0 up type dummy; ip address add 198.51.100.1/24 dev aux0; printf '127.0.0.1 localhost\\n198.51.100.1 softroce\\n' >/etc/hosts");
    Path secret = Programs.newSecret(directory);
    List<String> program = Guest.java(Programs.class.getName(), "transport", "1g");
    try (Command first =
            Command.start(
                new ProcessBuilder(Programs.asRank(0, "softroce:7400", secret, program)));
        Command second =
            Command.start(
                new ProcessBuilder(Programs.asRank(1, "softroce:7400", secret, program)))) {
      for (Command rank : List.of(first, second)) {
        assertThat(rank.await(Guest.LIMIT)).isEqualTo(new Command.Result(0, "rdma 7\n", ""));
      }
    } finally {
      shell("ip link delete aux0");
    }
  }

  private static List<String> unprivileged(int memlock) {
    return List.of("prlimit", "--memlock=" + memlock, "setpriv", "--bounding-set=-ipc_lock");
  }

  private static String openWhile(String change, String undo) throws Exception {
    shell(change);
    try {
      return open(List.of());
    } finally {
      shell(undo);
    }
  }

  /** The one line that opening the transport in a new JVM gives, with nothing on stderr. */
  private static String open(List<String> prefix) throws Exception {
    List<String> command = new ArrayList<>(prefix);
    command.addAll(Guest.java(Programs.class.getName(), "open"));
    Command.Result result = Command.run(new ProcessBuilder(command), Guest.LIMIT);
    assertThat(result.err()).isEmpty();
    assertThat(result.out()).hasLineCount(1);
    return result.out().strip();
  }

  /** The kernel updates a port's state and addresses a moment after the interface's. */
  private static void shell(String script) throws Exception {
    Guest.passes(Command.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + script + "; sleep 0.3"));
  }
}

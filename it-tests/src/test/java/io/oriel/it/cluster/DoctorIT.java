package io.oriel.it.cluster;

import static io.oriel.it.cluster.Census.LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.rdma.Guest;
import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorIT {
  /** Adds a second device, asks the doctor, and runs its arguments. */
  private static final String TWO_DEVICES =
      """
      PATH=$PATH:/usr/sbin:/sbin
      ip link add second0 up type dummy
      ip address add 198.51.100.1/24 dev second0
      ip address add 2001:db8::1/64 dev second0 nodad
      rdma link add rxe1 type rxe netdev second0
      sleep 0.5
      JAVA_OPTS='-XX:+UseSerialGC -XX:TieredStopAtLevel=1' bin/oriel doctor
      exec "$@"
      """;

  @TempDir Path directory;

  @Test
  void saysWhatAHostLacksAndHowToMendIt() throws Exception {
    try (Hosts hosts = new Hosts(1, directory)) {
      hosts.shell(
          0,
          """
          mount -o remount,size=64m /dev/shm
          mount -t tmpfs tmpfs /sys/class
          for library in $(ldconfig -p | sed -n 's/.*libpmix.so.2 .*=> //p'); do
            mount --bind /dev/null "$library"
          done
          """);
      Path report = directory.resolve("report");
      Result usual = doctor(hosts, "ORIEL_REPORT=" + report, "ORIEL_NETWORK=eth0");
      assertThat(usual.out())
          .contains(
              "JDK         " + Runtime.version(),
              "libpmix.so.2 missing",
              "TCP between hosts uses " + Hosts.address(0),
              "memlock     64 KiB; RDMA",
              "of 64 MiB; a host's windows must fit",
              "Test shm    ok",
              "Test rdma   unusable: no RDMA device",
              "Test tcp    ok",
              "on this host alone would use shm",
              "across hosts like this would use tcp");
      assertThat(usual.status()).isZero();
      assertThat(report).doesNotExist();

      Result strict = doctor(hosts, "ORIEL_TRANSPORT=RDMA");
      assertThat(strict.out()).contains("on this host alone would not start");
      assertThat(strict.status()).isEqualTo(1);

      Result misspelt = doctor(hosts, "ORIEL_TRANSPROT=tcp");
      assertThat(misspelt.err()).startsWith("oriel: unknown setting ORIEL_TRANSPROT; the choices");
      assertThat(misspelt.status()).isEqualTo(2);
    }
  }

  @Test
  void listsTwoRdmaDevicesBetweenWhichASettingChooses() throws Exception {
    List<String> command = new ArrayList<>(List.of("sh", "-ec", TWO_DEVICES, "sh"));
    command.addAll(
        Guest.java(
            ChosenPort.class.getName(),
            "",
            "rxe1",
            "mlx5_0, RXE1:1",
            "second0",
            "192.0.2.0/24",
            "2001:db8::/32",
            "rxe1:2"));
    assertThat(Guest.passes(Guest.emulated(command)).out())
        .containsPattern("rxe0:1 ACTIVE, Ethernet, .*, atomics, dummy0 192.0.2.1")
        .containsPattern(
            "rxe1:1 ACTIVE, Ethernet, .*, atomics, second0 198.51.100.1, second0 2001:")
        .contains("Test rdma   ok", "across hosts like this would use rdma")
        .containsPattern("\n\\[] link rxe0/1 .* src-addr 192.0.2.1:")
        .containsPattern("\\[rxe1] link rxe1/1 .* src-addr 198.51.100.1:")
        .containsPattern("\\[mlx5_0, RXE1:1] link rxe1/1 ")
        .containsPattern("\\[second0] link rxe1/1 ")
        .containsPattern("\\[192.0.2.0/24] link rxe0/1 ")
        .containsPattern("\\[2001:db8::/32] link rxe1/1 .* src-addr \\[?2001:db8::1")
        .containsPattern("\\[rxe1:2] .*ORIEL_RDMA_DEVICE is .*rxe1:1 \\(second0 198.51.100.1\\)");
  }

  private static Result doctor(Hosts hosts, String... settings) throws Exception {
    ProcessBuilder builder = hosts.on(0, "prlimit", "--memlock=65536", "env");
    builder.command().addAll(List.of(settings));
    builder.command().addAll(List.of(Command.ORIEL, "doctor"));
    return Command.run(builder, LIMIT);
  }
}

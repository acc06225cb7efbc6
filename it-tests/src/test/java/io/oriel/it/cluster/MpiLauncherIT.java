package io.oriel.it.cluster;

import static io.oriel.it.cluster.Census.LIMIT;
import static io.oriel.it.cluster.Census.line;
import static io.oriel.it.cluster.Hosts.address;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.bindings.Compilers;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MPICH's launcher, which speaks PMI-1, and Open MPI's, which speaks PMIx. */
class MpiLauncherIT {
  private static final String MPICH = "mpiexec.mpich";
  private static final String OPEN_MPI = "mpirun.openmpi";

  @TempDir Path directory;
  private Hosts hosts;

  @BeforeEach
  void makeHosts() throws Exception {
    Needs.program(MPICH);
    Needs.program(OPEN_MPI);
    hosts = new Hosts(2, directory);
  }

  @AfterEach
  void closeHosts() throws Exception {
    if (hosts != null) {
      hosts.close();
    }
  }

  /** Both hosts have one bridge address, and rank 0's has another that drops packets. */
  @ParameterizedTest
  @ValueSource(strings = {MPICH, OPEN_MPI})
  void plainJavaJoinsAcrossHostsWithMisleadingAddresses(String launcher) throws Exception {
    hosts.addNetwork("aux0");
    hosts.shell(1, "ip address add 192.0.2.2/24 dev aux0");
    hosts.shell(1, "ip neighbour add 192.0.2.1 lladdr 02:00:00:00:00:01 dev aux0 nud permanent");
    hosts.shell(0, "ip address add 192.0.2.1/24 dev aux0");
    for (int host = 0; host < 2; host++) {
      hosts.shell(
          host,
          "ip link add docker0 up type veth peer name pod0; ip link set pod0 up;"
              + " ip address add 203.0.113.1/24 dev docker0");
    }
    assertThat(Census.lines(start(Census.under(onBothHosts(launcher, 4)))))
        .containsExactly(
            line(0, 4, 0, address(0), 0),
            line(1, 4, 1, address(1), 0),
            line(2, 4, 0, address(0), 1),
            line(3, 4, 1, address(1), 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {MPICH, OPEN_MPI})
  void pinnedRanksOfOneHostStayOnLoopbackAndCanJoinAgain(String launcher) throws Exception {
    String pinned =
        onOneHost(launcher, 2) + (launcher.equals(MPICH) ? " -" : " --") + "bind-to hwthread";
    List<String> lines = Census.lines(start(Census.under(pinned, "twice", "sockets", "cores")));
    assertThat(lines)
        .filteredOn(line -> !line.startsWith("socket"))
        .hasSize(8)
        .containsOnly("cores 1", line(0, 2, 0, "127.0.0.1", 0), line(1, 2, 0, "127.0.0.1", 1));
    assertThat(lines)
        .filteredOn(line -> line.startsWith("socket"))
        .hasSizeGreaterThanOrEqualTo(6)
        .allMatch(line -> line.contains("127.0.0.1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {MPICH, OPEN_MPI})
  void orielExecRunsASourceFile(String launcher) throws Exception {
    String words = onBothHosts(launcher, 2) + " bin/oriel exec examples/Tour.java";
    assertThat(Census.lines(start(words.split(" ", -1)))).containsExactly("tour ok on tcp");
  }

  @ParameterizedTest
  @ValueSource(strings = {MPICH, OPEN_MPI})
  void aCProgramJoinsByItself(String launcher) throws Exception {
    String words = onBothHosts(launcher, 2) + " " + Compilers.c(directory, "tickets.c");
    assertThat(Census.lines(start(words.split(" ", -1)))).containsExactly("C counts 10");
  }

  @ParameterizedTest
  @ValueSource(strings = {MPICH, OPEN_MPI})
  void aRankThatThrowsFailsTheLauncher(String launcher) throws Exception {
    Command.Result result = start(Census.under(onOneHost(launcher, 2), "throw")).await(LIMIT);
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("as asked");
  }

  /** The other tasks would sleep for longer than the test waits. */
  @ParameterizedTest
  @ValueSource(strings = {MPICH, OPEN_MPI})
  void tasksThatNeverJoinAreNamedAndEndTheJob(String launcher) throws Exception {
    Command.Result result =
        start(Census.withOnlyRankTwo(directory, onOneHost(launcher, 4))).await(LIMIT);
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("ranks 0, 1, 3 did not join in time");
  }

  @Test
  void theBenchmarkRunsAsALaunchersRanks() throws Exception {
    String words = onBothHosts(MPICH, 2) + " bin/oriel bench --csv fop_lat";
    assertThat(Census.lines(start(words.split(" ", -1))))
        .filteredOn(line -> line.startsWith("fop_lat,"))
        .hasSize(1);
  }

  private Command start(String... command) throws Exception {
    ProcessBuilder builder = hosts.on(0, command);
    builder.environment().put("OMPI_MCA_orte_tmpdir_base", directory.toString());
    builder.environment().put("OMPI_MCA_oob_tcp_if_include", "eth0");
    return hosts.start(builder);
  }

  private static String onOneHost(String launcher, int ranks) {
    String options =
        launcher.equals(MPICH) ? "" : " --allow-run-as-root --oversubscribe --use-hwthread-cpus";
    return launcher + options + " -n " + ranks;
  }

  /** Ranks alternate between the hosts. */
  private String onBothHosts(String launcher, int ranks) throws Exception {
    String remote =
        launcher.equals(MPICH)
            ? " -launcher ssh -hosts node0,node1 -launcher-exec "
            : " --host node0:2,node1:2 --map-by node --mca plm_rsh_agent ";
    return onOneHost(launcher, ranks) + remote + hosts.remoteShell();
  }
}

package io.oriel.it.cluster;

import static io.oriel.it.cluster.Census.LIMIT;
import static io.oriel.it.cluster.Census.line;
import static io.oriel.it.cluster.Hosts.address;
import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.bindings.Compilers;
import io.oriel.it.support.Command;
import io.oriel.it.support.Needs;
import io.oriel.spi.JobSecret;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Slurm cluster of two nodes, whose daemons and files are all the test's own. */
class SlurmIT {
  private static final String CONFIGURATION =
      """
      ClusterName=oriel
      SlurmctldHost=node0
      SlurmUser=root
      AuthInfo=socket=DIR/munge.socket
      StateSaveLocation=DIR/state
      SlurmdSpoolDir=DIR/%n.spool
      SlurmctldPidFile=DIR/controller.pid
      SlurmdPidFile=DIR/%n.pid
      TmpFS=/dev/shm
      MailProg=/bin/true
      MpiDefault=none
      ProctrackType=proctrack/linuxproc
      SlurmdParameters=config_overrides
      SchedulerParameters=batch_sched_delay=0
      ReturnToService=2
      NodeName=node[0-1] CPUs=2
      PartitionName=all Nodes=ALL Default=YES State=UP
      """;

  @TempDir static Path directory;
  private static Hosts hosts;

  @BeforeAll
  static void startCluster() throws Exception {
    List.of("munged", "slurmctld", "slurmd", "srun").forEach(Needs::program);
    Needs.that(Hosts.AS_ROOT, "Slurm's daemons need root");
    hosts = new Hosts(2, directory);
    Files.writeString(
        directory.resolve("slurm.conf"), CONFIGURATION.replace("DIR", directory.toString()));
    Files.write(directory.resolve("munge.key"), JobSecret.randomBytes(64));
    daemon(
        0,
        "munged -F -f --key-file=munge.key --socket=$PWD/munge.socket --pid-file=munge.pid --seed-file=munge.seed");
    await("until [ -S munge.socket ]; do sleep 0.05; done");
    daemon(0, "slurmctld -D");
    await("until ss -Hltn | grep -q :6817; do sleep 0.05; done");
    daemon(0, "slurmd -D");
    daemon(1, "slurmd -D");
    await("until [ \"$(sinfo -h -o '%D %t')\" = '2 idle' ]; do sleep 0.1; done");
  }

  @AfterAll
  static void stopCluster() throws Exception {
    if (hosts != null) {
      hosts.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pmi2", "pmix"})
  void plainJavaJoins(String plugin) throws Exception {
    assertThat(Census.lines(start(Census.under("srun -N2 -n3 -m cyclic --mpi=" + plugin))))
        .containsExactly(
            line(0, 3, 0, address(0), 0),
            line(1, 3, 1, address(1), 0),
            line(2, 3, 0, address(0), 1));
  }

  @Test
  void tasksWithoutPmiAreRefusedUnlessMeantToRunAlone() throws Exception {
    Command.Result result = start(Census.under("srun -N1 -n2")).await(LIMIT);
    assertThat(result.status()).isNotZero();
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("SLURM_STEP_NUM_TASKS=2", "--mpi=pmi2");
    assertThat(Census.lines(start(Census.under("srun -N2 -n2 env ORIEL_SIZE=1"))))
        .containsExactly(line(0, 1, 0, "127.0.0.1", 0), line(0, 1, 1, "127.0.0.1", 0));
  }

  @Test
  void tasksThatNeverJoinAreNamedAndEndTheStep() throws Exception {
    Command.Result result =
        start(Census.withOnlyRankTwo(directory, "srun -n4 --mpi=pmi2")).await(LIMIT);
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("ranks 0, 1, 3 did not join in time");
  }

  /** The launchers of MPI kill the survivors at once, but srun lets them report. */
  @Test
  void aKilledRankIsNamedOnBothNodes() throws Exception {
    Command.Result result =
        start(Census.under("srun -N2 -n3 -m cyclic --mpi=pmi2", "kill")).await(LIMIT);
    assertThat(result.status()).isNotZero();
    assertThat(result.out().lines().sorted())
        .satisfiesExactly(
            first -> assertThat(first).startsWith("0 PROC_FAILED").contains("rank 2 failed"),
            second -> assertThat(second).startsWith("1 PROC_FAILED").contains("rank 2 failed"));
  }

  @Test
  void orielRunInsideATaskMakesItsOwnJob() throws Exception {
    String words = "srun -n1 --mpi=pmi2 bin/oriel run -n 2 examples/Tour.java";
    assertThat(Census.lines(start(words.split(" ", -1)))).containsExactly("tour ok on shm");
  }

  @Test
  void aCProgramJoinsByItself() throws Exception {
    String program = Compilers.c(directory, "tickets.c");
    assertThat(Census.lines(start("srun", "-N2", "--mpi=pmi2", program)))
        .containsExactly("C counts 10");
  }

  @Test
  void theShippedBatchScriptRuns() throws Exception {
    Path output = directory.resolve("batch.out");
    String words =
        "sbatch --wait --ntasks-per-node=1 -o "
            + output
            + " deploy/oriel.sbatch examples/Tour.java";
    ProcessBuilder submit = slurm(0, words.split(" ", -1));
    submit.environment().put("ORIEL_HOME", Command.ROOT.toString());
    int status = hosts.start(submit).await(LIMIT).status();
    assertThat(output).content().contains("tour ok on tcp\n");
    assertThat(status).isZero();
  }

  /** With process ids of its own, so that whatever a daemon starts ends with it. */
  private static void daemon(int host, String command) throws Exception {
    String script = "cd '%s'; timeout 900 %s".formatted(directory, command);
    hosts.start(
        slurm(host, "unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c", script));
  }

  private static void await(String script) throws Exception {
    Census.lines(start("sh", "-c", "cd '" + directory + "'; " + script));
  }

  private static Command start(String... command) throws Exception {
    return hosts.start(slurm(0, command));
  }

  private static ProcessBuilder slurm(int host, String... command) {
    ProcessBuilder builder = hosts.on(host, command);
    builder.environment().put("SLURM_CONF", directory.resolve("slurm.conf").toString());
    return builder;
  }
}

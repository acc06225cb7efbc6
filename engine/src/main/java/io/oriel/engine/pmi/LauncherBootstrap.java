package io.oriel.engine.pmi;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.control.LaunchedJob;
import io.oriel.engine.control.Launcher;
import io.oriel.spi.Bootstrap;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.FailureListener;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins the job that srun, mpiexec, mpirun or Flux started. */
public final class LauncherBootstrap implements Bootstrap {
  private static final String OPEN_MPI_SIZE = "OMPI_COMM_WORLD_SIZE";

  /** Each is set only in a launcher's tasks, and not in the batch script that runs it. */
  private static final List<String> TASK_COUNTS =
      List.of(
          "PMI_SIZE", OPEN_MPI_SIZE, "MPI_LOCALNRANKS", "SLURM_STEP_NUM_TASKS", "FLUX_JOB_SIZE");

  /** A process can greet its launcher only once. */
  private static @Nullable LaunchedJob ofProcess;

  @Override
  public Optional<ControlPlane> join(Settings settings, FailureListener failures) {
    return ofProcess().map(job -> job.join(settings, failures));
  }

  private static synchronized Optional<LaunchedJob> ofProcess() {
    if (ofProcess == null) {
      ofProcess = find(System.getenv()).map(LaunchedJob::new).orElse(null);
    }
    return Optional.ofNullable(ofProcess);
  }

  /**
   * Both launchers of MPI start their daemons through srun, whose variables the ranks then inherit.
   * So with signs of both interfaces, Open MPI's ranks take PMIx and all others PMI.
   */
  static Optional<Launcher> find(Map<String, String> environment) {
    boolean pmi = environment.containsKey("PMI_FD");
    if (environment.containsKey("PMIX_NAMESPACE")
        && (!pmi || environment.containsKey(OPEN_MPI_SIZE))) {
      return Optional.of(new PmixClient());
    }
    if (pmi) {
      int size = number(environment, "PMI_SIZE", 1, Launcher.MAX_RANKS);
      int rank = number(environment, "PMI_RANK", 0, size - 1);
      InheritedSocket socket =
          new InheritedSocket(number(environment, "PMI_FD", 0, Integer.MAX_VALUE));
      return Optional.of(
          new PmiClient(new Launcher.Place(rank, size), socket.input(), socket.output()));
    }
    for (String name : TASK_COUNTS) {
      String tasks = environment.getOrDefault(name, "1");
      if (!tasks.equals("1")) {
        throw new OrielException(
            ErrorClass.ARG,
            ("a launcher started several tasks (%s=%s), but offers neither PMI_FD nor PMIx, so they"
                    + " cannot find each other. Use srun --mpi=pmi2 or --mpi=pmix, or set %s=1 to"
                    + " make each task a job of its own")
                .formatted(name, tasks, Setting.SIZE.variable()));
      }
    }
    return Optional.empty();
  }

  private static int number(Map<String, String> environment, String name, int least, int most) {
    String text = environment.getOrDefault(name, "");
    long value = text.matches("\\d{1,10}") ? Long.parseLong(text) : -1;
    if (value < least || value > most) {
      throw new OrielException(
          ErrorClass.ARG,
          "%s is \"%s\", but with PMI_FD set it must be a whole number from %d to %d"
              .formatted(name, text, least, most));
    }
    return (int) value;
  }
}

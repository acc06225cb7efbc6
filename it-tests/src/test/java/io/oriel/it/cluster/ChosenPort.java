package io.oriel.it.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.oriel.Job;
import io.oriel.JobOptions;
import io.oriel.OrielException;
import java.io.IOException;

/** For each value of ORIEL_RDMA_DEVICE, prints where the kernel says that a rank listens. */
public final class ChosenPort {
  private ChosenPort() {}

  public static void main(String[] choices) {
    for (String choice : choices) {
      JobOptions options =
          JobOptions.defaults().withTransport("rdma").withSetting("ORIEL_RDMA_DEVICE", choice);
      System.out.print("[" + choice + "] ");
      try {
        Job.runInProcess(1, _ -> options, _ -> System.out.println(listener()));
      } catch (OrielException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  private static String listener() throws IOException {
    return new ProcessBuilder("rdma", "resource", "show", "cm_id")
        .start()
        .inputReader(UTF_8)
        .lines()
        .filter(line -> line.contains("LISTEN"))
        .findFirst()
        .orElse("no listener");
  }
}

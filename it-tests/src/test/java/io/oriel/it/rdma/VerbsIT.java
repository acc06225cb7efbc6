package io.oriel.it.rdma;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs the cases that need verbs, many to a boot of the guest. */
@InGuests
class VerbsIT {
  @Test
  void transportAndJobs() throws Exception {
    Programs.compileExamples();
    Programs.compileC();
    Guest.passes(
        Guest.withVerbs(
            Guest.junit(
                Map.of(),
                select(QueueCases.class),
                select(LinkCases.class),
                select(HandshakeCases.class),
                select(JobCases.class))));
  }

  /** The limits are low so that small transfers and windows are split as the largest would be. */
  @Test
  void contractSuite() throws Exception {
    Map<String, String> properties =
        Map.of(
            "contract.transport",
            "rdma",
            "contract.small",
            "true",
            "oriel.rdma.max.message",
            "16k",
            "oriel.rdma.max.region",
            "256k");
    Guest.passes(Guest.withVerbs(Guest.junit(properties, "--select-package=io.oriel.it.contract")));
  }

  @Test
  void misconfiguredHosts() throws Exception {
    Guest.passes(Guest.emulated(Guest.junit(Map.of(), select(HostCases.class))));
  }

  private static String select(Class<?> cases) {
    return "--select-class=" + cases.getName();
  }
}

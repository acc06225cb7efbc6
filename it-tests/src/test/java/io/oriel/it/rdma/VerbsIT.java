package io.oriel.it.rdma;

import io.oriel.it.support.Command;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Runs the cases that need verbs, many to a boot. A guest uses one core, so two run at once. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class VerbsIT {
  private Command contract;

  /** The limits are low so that small transfers and windows are split as the largest would be. */
  @BeforeAll
  void startContractSuite() throws IOException {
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
    contract =
        Command.start(
            Guest.withVerbs(Guest.junit(properties, "--select-package=io.oriel.it.contract")));
  }

  @AfterAll
  void stopContractSuite() throws IOException {
    if (contract != null) {
      contract.close();
    }
  }

  @Test
  @Order(1)
  void transportAndJobs() throws Exception {
    Programs.compileExamples();
    Guest.passes(
        Guest.withVerbs(
            Guest.junit(
                Map.of(),
                select(QueueCases.class),
                select(LinkCases.class),
                select(HandshakeCases.class),
                select(JobCases.class))));
  }

  @Test
  @Order(2)
  void misconfiguredHosts() throws Exception {
    Guest.passes(Guest.emulated(Guest.junit(Map.of(), select(HostCases.class))));
  }

  @Test
  @Order(3)
  void contractSuite() throws Exception {
    Guest.passes(contract.await(Guest.LIMIT));
  }

  private static String select(Class<?> cases) {
    return "--select-class=" + cases.getName();
  }
}

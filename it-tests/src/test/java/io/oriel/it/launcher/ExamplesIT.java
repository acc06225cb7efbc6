package io.oriel.it.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.oriel.it.support.Command.Result;
import java.io.File;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExamplesIT {
  @ParameterizedTest
  @CsvSource({
    "Tour, 4, tcp, tour",
    "Tour, 16, shm, tour",
    "Heat, 1, tcp, heat",
    "Heat, 6, tcp, heat",
    "Heat, 4, shm, heat",
    "RandomAccess, 3, tcp, random access",
    "RandomAccess, 4, shm, random access"
  })
  void checksItsOwnAnswer(String example, String ranks, String transport, String name)
      throws Exception {
    String source = "examples/" + example + ".java";
    assertThat(Oriel.output(Oriel.command("run", "-n", ranks, "--transport", transport, source)))
        .startsWith(name + " ok on " + transport)
        .hasLineCount(1);
  }

  @Test
  void withoutRdmaTheJobFallsBackAndOneLineSaysWhy() throws Exception {
    assumeNoRdmaDevice();
    Result result = Oriel.run("run", "-n", "4", "--transport", "rdma,tcp", "examples/Tour.java");
    assertThat(result.status()).isZero();
    assertThat(result.out()).isEqualTo("tour ok on tcp\n");
    assertThat(result.err()).hasLineCount(1).contains("rdma");
  }

  @Test
  void withoutRdmaAskingForItAloneIsAnError() throws Exception {
    assumeNoRdmaDevice();
    Result result = Oriel.run("run", "-n", "4", "--transport", "rdma", "examples/Tour.java");
    assertThat(result.status()).isNotZero();
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).hasLineCount(1).contains("could not start", "rdma");
  }

  private static void assumeNoRdmaDevice() {
    String[] devices = new File("/sys/class/infiniband").list();
    assumeTrue(devices == null || devices.length == 0, "this host has an RDMA device");
  }
}

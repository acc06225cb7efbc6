package io.oriel.engine.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.oriel.engine.control.Launcher;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PmiClientTest {
  private static final String SECRET = "5ec2e75ec2e7";

  /** What the protocol allows: any order, extra keys and spaces, and no rc on success. */
  private static final String REPLIES =
      """
      cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=0
      kvsname=kvs_7_0   cmd=my_kvsname
      cmd=put_result rc=0 msg=all is well
      cmd=publish_result rc=-1 msg=command not implemented
      cmd=barrier_out
      cmd=get_result rc=0 msg=success value=%s
      cmd=finalize_ack
      """
          .formatted(SECRET);

  private final ByteArrayOutputStream sent = new ByteArrayOutputStream();

  @Test
  void aWholeConversation() throws IOException {
    assertThat(converse(REPLIES)).isEqualTo(SECRET);
    assertThat(sent.toString(ISO_8859_1))
        .isEqualTo(
            """
            cmd=init pmi_version=1 pmi_subversion=1
            cmd=get_my_kvsname
            cmd=put kvsname=kvs_7_0 key=oriel-2 value=mine
            cmd=publish_name service=oriel-kvs_7_0-2 port=arrived
            cmd=barrier_in
            cmd=get kvsname=kvs_7_0 key=oriel-0
            cmd=finalize
            """);
  }

  @Test
  void refusalsAndLossAreNamed() {
    assertThatThrownBy(() -> converse(REPLIES.replace("rc=0 msg=success", "rc=-1 msg=no")))
        .hasMessage("the launcher's get_result reports error -1");
    assertThatThrownBy(() -> converse(REPLIES.replace("kvsname=kvs_7_0", "")))
        .hasMessage("the launcher's my_kvsname has no kvsname");
    assertThatThrownBy(() -> converse(REPLIES.substring(0, 70))).hasMessageContaining("closed");
  }

  @Test
  void anEndlessLineIsCutShort() {
    InputStream endless = new ByteArrayInputStream("x".repeat(1 << 20).getBytes(ISO_8859_1));
    assertThatThrownBy(() -> PmiReply.read(endless)).hasMessageContaining("4096 bytes");
  }

  @Test
  void mangledRepliesGiveAValueOrAnIoErrorThatQuotesNoValue() {
    List<String> pieces = List.of("=", " ", "\n", "\t", "\0", "cmd=", "rc=", "value=", "rc=-");
    int refused = 0;
    for (int seed = 0; seed < 10_000; seed++) {
      Random random = new Random(seed);
      StringBuilder text = new StringBuilder(REPLIES);
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        switch (random.nextInt(4)) {
          case 0 -> text.setCharAt(at, (char) random.nextInt(256));
          case 1 -> text.delete(at, at + random.nextInt(20));
          case 2 -> text.insert(at, pieces.get(random.nextInt(pieces.size())));
          default -> text.insert(at, "9".repeat(random.nextInt(2 * PmiReply.MAX_BYTES)));
        }
      }
      sent.reset();
      try {
        assertThat(converse(text.toString())).as("seed %d", seed).matches("[!-~]+");
        assertThat(sent.toString(ISO_8859_1)).as("seed %d", seed).hasLineCount(7);
      } catch (IOException e) {
        assertThat(e.getMessage()).as("seed %d", seed).doesNotContain(SECRET).hasSizeLessThan(99);
        refused++;
      } catch (RuntimeException e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
    assertThat(refused).isBetween(1_000, 9_900);
  }

  @Test
  void theInnermostLauncherIsChosen() {
    assertThat(find("PMIX_NAMESPACE", "a")).isEqualTo("PMIx");
    assertThat(find("PMI_FD", "9", "PMI_RANK", "0", "PMI_SIZE", "2", "PMIX_NAMESPACE", "srun"))
        .isEqualTo("PMI");
    assertThat(find("PMI_FD", "9", "PMIX_NAMESPACE", "a", "OMPI_COMM_WORLD_SIZE", "2"))
        .isEqualTo("PMIx");
    assertThat(find("SLURM_NTASKS", "8", "SLURM_PROCID", "0")).isEqualTo("none");
    assertThat(find("SLURM_STEP_NUM_TASKS", "1")).isEqualTo("none");
  }

  @Test
  void aLaunchersBrokenEnvironmentIsNamed() {
    assertThatThrownBy(() -> find("SLURM_STEP_NUM_TASKS", "4"))
        .hasMessageContainingAll("SLURM_STEP_NUM_TASKS=4", "--mpi=pmi2", "ORIEL_SIZE=1");
    assertThatThrownBy(() -> find("PMI_FD", "9", "PMI_RANK", "2", "PMI_SIZE", "2"))
        .hasMessageContainingAll("PMI_RANK is \"2\"", "from 0 to 1");
    Map<String, String> closed = Map.of("PMI_FD", "999999", "PMI_RANK", "0", "PMI_SIZE", "1");
    assertThatThrownBy(() -> LauncherBootstrap.find(closed).orElseThrow().open())
        .hasMessageContaining("PMI_FD=999999 is not a connected socket");
  }

  private static String find(String... namesAndValues) {
    Map<String, String> environment = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      environment.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return LauncherBootstrap.find(environment).map(Object::toString).orElse("none");
  }

  private String converse(String replies) throws IOException {
    InputStream in = new ByteArrayInputStream(replies.getBytes(ISO_8859_1));
    PmiClient client = new PmiClient(new Launcher.Place(2, 3), in, sent);
    client.open();
    client.exchange("mine");
    String value = client.valueOf(0);
    client.finish();
    return value;
  }
}

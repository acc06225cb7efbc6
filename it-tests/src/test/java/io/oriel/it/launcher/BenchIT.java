package io.oriel.it.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.it.support.Command;
import io.oriel.it.support.Command.Result;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BenchIT {
  @Test
  void printsEveryRowAsCsvInAnyLocale() throws Exception {
    ProcessBuilder bench = Oriel.command("bench", "--transport", "tcp", "--csv");
    bench.environment().put("JAVA_OPTS", "-Duser.language=de");
    Result result = Command.run(bench, Duration.ofMinutes(5));
    assertThat(result.err()).isEmpty();
    assertThat(result.status()).isZero();
    assertThat(result.out().replaceAll(",\\d+\\.\\d{4},", ",X,"))
        .isEqualTo(
            """
            test,bytes,value,unit
            put_lat,8,X,us
            put_lat,4096,X,us
            put_lat,1048576,X,us
            get_lat,8,X,us
            get_lat,4096,X,us
            get_lat,1048576,X,us
            put_bw,65536,X,MB/s
            put_bw,1048576,X,MB/s
            get_bw,65536,X,MB/s
            get_bw,1048576,X,MB/s
            put_rate,8,X,Mops/s
            acc_lat,8,X,us
            acc_lat,65536,X,us
            acc_rate,8,X,Mops/s
            fop_lat,8,X,us
            cas_lat,8,X,us
            lock_put_unlock,8,X,us
            fence_put,8,X,us
            pscw_put,8,X,us
            send_recv_lat,8,X,us
            busy_target,8,X,us
            """);
  }

  @Test
  void printsChosenTestsAsATable() throws Exception {
    assertThat(Oriel.output(Oriel.command("bench", "fop_lat", "--transport", "tcp")))
        .matches("test +bytes +on tcp unit\nfop_lat +8 +[0-9.]+ us\n");
  }
}

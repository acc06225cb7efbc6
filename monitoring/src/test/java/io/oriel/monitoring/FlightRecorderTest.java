package io.oriel.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.oriel.Job;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class FlightRecorderTest {
  @Test
  void aSlowFenceIsAnEvent(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("job.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      Job.runInProcess(
          2,
          world -> {
            try (Window window = world.allocateWindow(8, WindowOptions.named("grid"))) {
              window.fence();
              Thread.sleep(world.rank() * 500L);
              window.fence();
            }
          });
      recording.dump(file);
    }
    assertThat(RecordingFile.readAllEvents(file))
        .filteredOn(event -> event.getEventType().getName().equals("io.oriel.SlowSynchronization"))
        .allMatch(event -> event.getDuration("waited").toMillis() >= 1)
        .anySatisfy(
            event -> {
              assertThat(event.getInt("rank")).isZero();
              assertThat(event.getString("window")).isEqualTo("grid");
              assertThat(event.getString("call")).isEqualTo("fence");
              assertThat(event.getDuration("waited")).isGreaterThan(Duration.ofMillis(50));
            });
  }
}

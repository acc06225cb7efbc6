package io.oriel.engine.window;

import io.oriel.engine.wire.Lane;
import io.oriel.spi.MappedMemory;
import java.util.Optional;

/** One entry of the job's list of transports. */
public sealed interface Candidate {
  String name();

  /** It opened on every rank. */
  record Open(Lane lane, Optional<MappedMemory> mapped) implements Candidate {
    @Override
    public String name() {
      return lane.name();
    }
  }

  /** It did not. */
  record Refused(String name, String reason) implements Candidate {}
}

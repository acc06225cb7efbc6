package io.oriel.spi;

import io.oriel.JobOptions;
import java.util.Optional;

/** Opens one kind of transport. Creating the provider must load no native library. */
public interface TransportProvider extends JobOptions.Plugin {
  /** The lower-case name used in {@link Setting#TRANSPORT}. */
  String name();

  /** Called once per rank, by the joining thread. One JVM may hold many ranks. */
  Transport open(TransportContext context) throws UnavailableException;

  /** Memory that ranks of one host can all map. It works whether or not a transport is open. */
  default Optional<MappedMemory> mappedMemory() {
    return Optional.empty();
  }
}

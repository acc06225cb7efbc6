package io.oriel.transport.shm;

import io.oriel.spi.MappedMemory;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.TransportProvider;
import io.oriel.spi.UnavailableException;
import java.util.Optional;

/** Shared memory, for ranks on one host. */
public final class ShmProvider implements TransportProvider {
  @Override
  public String name() {
    return "shm";
  }

  @Override
  public Transport open(TransportContext context) throws UnavailableException {
    return ShmTransport.open(context, Host.identity());
  }

  @Override
  public Optional<MappedMemory> mappedMemory() {
    return Optional.of(new WindowMemory());
  }
}

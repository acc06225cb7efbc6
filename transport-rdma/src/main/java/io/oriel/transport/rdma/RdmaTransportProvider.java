package io.oriel.transport.rdma;

import io.oriel.spi.Safeguards;
import io.oriel.spi.Setting;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.TransportProvider;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;

/** Opens the transport named "rdma". */
public final class RdmaTransportProvider implements TransportProvider {
  @Override
  public String name() {
    return "rdma";
  }

  @Override
  public Transport open(TransportContext context) throws UnavailableException {
    if (Safeguards.tls(context.settings())) {
      throw new UnavailableException(
          "%s is on, but RDMA traffic cannot be encrypted; use tcp, or turn it off"
              .formatted(Setting.TLS.variable()));
    }
    Limits wanted = Limits.of(context.settings());
    Ports.requireActiveDevice();
    try {
      ForeignProvider.install();
    } catch (IOException e) {
      throw new UnavailableException(
          e.getMessage() + "; install rdma-core (on Debian: librdmacm1 and ibverbs-providers)", e);
    }
    return RdmaTransport.open(context, wanted);
  }
}

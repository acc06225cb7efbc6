package io.oriel.transport.rdma;

import com.ibm.disni.verbs.RdmaEventChannel;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Describes this host's RDMA ports to a person. */
public final class Survey {
  private Survey() {}

  /** One line for each port. */
  public static List<String> ports() throws IOException {
    List<String> lines = new ArrayList<>();
    for (Ports.Port port : Ports.all()) {
      lines.add(
          "%s:%s %s, %s, %s, %s"
              .formatted(
                  port.device(),
                  port.number(),
                  port.read("state").replaceFirst("\\d+: ", ""),
                  port.read("link_layer"),
                  rate(port),
                  abilities(port)));
    }
    return lines;
  }

  /** Some drivers refuse to tell while the port is down. */
  private static String rate(Ports.Port port) {
    try {
      return port.read("rate");
    } catch (IOException e) {
      return "no rate";
    }
  }

  private static String abilities(Ports.Port port) {
    List<Ports.Reach> reaches;
    try {
      ForeignProvider.install();
      RdmaEventChannel channel = RdmaEventChannel.createEventChannel();
      try {
        reaches =
            Ports.reaches(channel).stream()
                .filter(reach -> reach.port().equals(port.device() + ":" + port.number()))
                .toList();
      } finally {
        ForeignProvider.CM.destroyEventChannel(channel);
      }
    } catch (IOException e) {
      return "cannot be opened: " + e.getMessage();
    }
    if (reaches.isEmpty()) {
      return "no IP address, so it cannot be used; give its interface one";
    }
    return (reaches.getFirst().device().atomics() ? "atomics, " : "NO atomics, ")
        + reaches.stream()
            .map(reach -> reach.interfaceName() + " " + reach.address().getHostAddress())
            .collect(Collectors.joining(", "));
  }
}

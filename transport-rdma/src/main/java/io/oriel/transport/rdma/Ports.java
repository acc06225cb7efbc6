package io.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds an address on an active RDMA port, or says why there is none. */
final class Ports {
  private static final Path DEVICES = Path.of("/sys/class/infiniband");

  private Ports() {}

  /** An identifier bound to a usable port, and the limits there. */
  record Bound(RdmaCmId id, IbvContext context, Limits limits) {}

  /** Asks sysfs, so that a host without RDMA declines before it loads a library. */
  static void requireActiveDevice() throws UnavailableException {
    List<String> down = new ArrayList<>();
    try {
      for (Path device : children(DEVICES)) {
        for (Path port : children(device.resolve("ports"))) {
          if (Files.readString(port.resolve("state")).strip().endsWith("ACTIVE")) {
            return;
          }
          down.add(device.getFileName() + " port " + port.getFileName());
        }
      }
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot list RDMA devices (" + e + "); make " + DEVICES + " readable", e);
    }
    throw down.isEmpty()
        ? new UnavailableException(
            "no RDMA device in " + DEVICES + "; load the adapter's driver, or use tcp")
        : down(down);
  }

  static UnavailableException down(List<String> ports) {
    return new UnavailableException(
        "RDMA port is down (%s); check the cable, the interface and the subnet manager"
            .formatted(String.join(", ", ports)));
  }

  /**
   * Binds to the first address that lies on a usable port. The kernel knows which those are, on
   * RoCE and IPoIB alike: binding to any other fails, or yields no device.
   */
  static Bound bind(RdmaEventChannel channel, InetAddress preferred, Limits wanted)
      throws IOException, UnavailableException {
    List<InetAddress> candidates = candidates(preferred);
    UnavailableException refusal = null;
    for (InetAddress address : candidates) {
      RdmaCmId id = channel.createId(RdmaCm.RDMA_PS_TCP);
      try {
        IbvContext context = deviceOf(id, address);
        if (context != null) {
          return new Bound(
              id, context, wanted.on(ForeignProvider.VERBS.query(context, id.getPort_num())));
        }
      } catch (UnavailableException e) {
        refusal = e;
      } catch (IOException e) {
        refusal = new UnavailableException(e.getMessage() + "; check the adapter's driver", e);
      }
      id.destroyId();
    }
    throw refusal != null
        ? refusal
        : new UnavailableException(
            "no IP address is on an active RDMA port (tried %s); give the port's interface an address, and check that ibv_devices lists the device"
                .formatted(candidates.stream().map(InetAddress::getHostAddress).toList()));
  }

  private static @Nullable IbvContext deviceOf(RdmaCmId id, InetAddress address) {
    try {
      id.bindAddr(new InetSocketAddress(address, 0));
      return id.getVerbs();
    } catch (IOException notOnRdmaPort) {
      return null;
    }
  }

  /** A link-local IPv6 address is left out, since its scope means nothing to a peer. */
  private static List<InetAddress> candidates(InetAddress preferred) throws IOException {
    Stream<InetAddress> others =
        NetworkInterface.networkInterfaces()
            .sorted(Comparator.comparing(NetworkInterface::getName))
            .flatMap(NetworkInterface::inetAddresses)
            .sorted(Comparator.comparing(address -> address instanceof Inet6Address));
    return Stream.concat(Stream.of(preferred), others)
        .filter(address -> !address.isLoopbackAddress() && !address.isAnyLocalAddress())
        .filter(address -> !(address instanceof Inet6Address && address.isLinkLocalAddress()))
        .distinct()
        .toList();
  }

  private static List<Path> children(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> children = Files.list(directory)) {
      return children.sorted().toList();
    }
  }
}

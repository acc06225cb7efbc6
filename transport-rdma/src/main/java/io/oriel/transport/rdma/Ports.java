package io.oriel.transport.rdma;

import static java.util.Objects.requireNonNull;

import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.DeviceAttributes;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds an address on an active RDMA port, or says why there is none. */
final class Ports {
  private static final Logger LOG = LoggerFactory.getLogger(Ports.class);
  private static final Path DEVICES = Path.of("/sys/class/infiniband");

  private Ports() {}

  /** An identifier bound to a usable port, and the limits there. */
  record Bound(RdmaCmId id, IbvContext context, Limits limits) {}

  /** A port as sysfs shows it. */
  record Port(Path directory, String device, String number) {
    String read(String attribute) throws IOException {
      return Files.readString(directory.resolve(attribute)).strip();
    }

    boolean isActive() throws IOException {
      return read("state").endsWith("ACTIVE");
    }

    @Override
    public String toString() {
      return device + " port " + number;
    }
  }

  /** An IP address that lies on a port. */
  record Reach(String interfaceName, InetAddress address, DeviceAttributes device) {
    String port() {
      return device.name() + ":" + device.port();
    }

    boolean isChosenBy(Settings.Network choice) {
      return choice.word().equalsIgnoreCase(device.name())
          || choice.word().equalsIgnoreCase(port())
          || choice.includes(interfaceName, address);
    }

    @Override
    public String toString() {
      return port() + " (" + interfaceName + " " + address.getHostAddress() + ")";
    }
  }

  static List<Port> all() throws IOException {
    List<Port> ports = new ArrayList<>();
    for (Path device : children(DEVICES)) {
      for (Path port : children(device.resolve("ports"))) {
        ports.add(new Port(port, device.getFileName().toString(), port.getFileName().toString()));
      }
    }
    return ports;
  }

  /** Asks sysfs, so that a host without RDMA declines before it loads a library. */
  static void requireActiveDevice() throws UnavailableException {
    List<String> down = new ArrayList<>();
    try {
      for (Port port : all()) {
        if (port.isActive()) {
          return;
        }
        down.add(port.toString());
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
   * Binds to the first usable port that the setting names. Without the setting, the address by
   * which the rank joined comes first.
   */
  static Bound bind(RdmaEventChannel channel, TransportContext job, Limits wanted)
      throws IOException, UnavailableException {
    UnavailableException refusal = null;
    for (Reach reach : choose(reaches(channel), job)) {
      try {
        Limits limits = wanted.on(reach.device());
        RdmaCmId id = channel.createId(RdmaCm.RDMA_PS_TCP);
        IbvContext context = deviceOf(id, reach.address());
        if (context != null) {
          return new Bound(id, context, limits);
        }
        id.destroyId();
      } catch (UnavailableException e) {
        refusal = e;
      }
    }
    throw refusal != null
        ? refusal
        : new UnavailableException(
            "no IP address is on an active RDMA port; give the port's interface an address, and check that ibv_devices lists the device");
  }

  private static List<Reach> choose(List<Reach> reaches, TransportContext job)
      throws UnavailableException {
    List<Reach> ordered =
        reaches.stream()
            .sorted(Comparator.comparing(reach -> !reach.address().equals(job.address())))
            .toList();
    List<Settings.Network> choices = job.settings().networks(Setting.RDMA_DEVICE);
    if (choices.isEmpty() || reaches.isEmpty()) {
      return ordered;
    }
    List<Reach> chosen =
        choices.stream()
            .flatMap(choice -> ordered.stream().filter(reach -> reach.isChosenBy(choice)))
            .toList();
    if (chosen.isEmpty()) {
      String expected = "a device, port, interface or subnet among " + reaches;
      throw new UnavailableException(
          requireNonNull(job.settings().invalid(Setting.RDMA_DEVICE, expected).getMessage()));
    }
    return chosen;
  }

  /**
   * IPv4 before IPv6, then by the interface's name. The kernel knows which addresses lie on a port,
   * on RoCE and IPoIB alike: binding to any other fails, or yields no device.
   */
  static List<Reach> reaches(RdmaEventChannel channel) throws IOException {
    List<Reach> found = new ArrayList<>();
    for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
      for (InetAddress address : each.inetAddresses().filter(Ports::isForPeers).toList()) {
        RdmaCmId id = channel.createId(RdmaCm.RDMA_PS_TCP);
        try {
          IbvContext context = deviceOf(id, address);
          if (context != null) {
            DeviceAttributes device = ForeignProvider.VERBS.query(context, id.getPort_num());
            found.add(
                new Reach(each.getName(), InetAddress.getByAddress(address.getAddress()), device));
          }
        } catch (IOException e) {
          LOG.warn(
              "passing over {}: {}; check the adapter's driver", each.getName(), e.getMessage());
        } finally {
          id.destroyId();
        }
      }
    }
    found.sort(
        Comparator.comparing((Reach reach) -> reach.address() instanceof Inet6Address)
            .thenComparing(Reach::interfaceName));
    return found;
  }

  private static @Nullable IbvContext deviceOf(RdmaCmId id, InetAddress address) {
    try {
      id.bindAddr(new InetSocketAddress(address, 0));
      return id.getVerbs();
    } catch (IOException notOnRdmaPort) {
      return null;
    }
  }

  /** The scope of a link-local IPv6 address means nothing to a peer. */
  private static boolean isForPeers(InetAddress address) {
    return !address.isLoopbackAddress()
        && !(address instanceof Inet6Address && address.isLinkLocalAddress());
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

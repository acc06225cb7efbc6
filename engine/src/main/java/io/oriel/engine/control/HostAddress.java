package io.oriel.engine.control;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.Settings;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** An address of this host that a peer might reach, and the interface that has it. */
public record HostAddress(String interfaceName, InetAddress address, int prefixBits, boolean up) {
  /**
   * IPv4 before IPv6, then by the interface's name. Loopback is left out, and so is link-local
   * IPv6, whose scope means nothing to a peer.
   */
  public static List<HostAddress> all() {
    List<HostAddress> found = new ArrayList<>();
    try {
      for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
        for (InterfaceAddress given : each.getInterfaceAddresses()) {
          InetAddress bare = InetAddress.getByAddress(given.getAddress().getAddress());
          if (!bare.isLoopbackAddress()
              && !(bare instanceof Inet6Address && bare.isLinkLocalAddress())) {
            found.add(
                new HostAddress(each.getName(), bare, given.getNetworkPrefixLength(), isUp(each)));
          }
        }
      }
    } catch (IOException e) {
      throw new OrielException(
          ErrorClass.OTHER, "cannot list this host's network interfaces: " + e.getMessage(), e);
    }
    found.sort(
        Comparator.comparing((HostAddress each) -> each.address instanceof Inet6Address)
            .thenComparing(HostAddress::interfaceName));
    return List.copyOf(found);
  }

  boolean isOnSubnetOf(InetAddress other) {
    return new Settings.Network(other.getHostAddress() + "/" + prefixBits)
        .includes(interfaceName, address);
  }

  @Override
  public String toString() {
    return interfaceName + " " + address.getHostAddress() + "/" + prefixBits;
  }

  /** The interfaces of containers come and go, and one may have gone since it was listed. */
  private static boolean isUp(NetworkInterface candidate) {
    try {
      return candidate.isUp();
    } catch (IOException gone) {
      return false;
    }
  }
}

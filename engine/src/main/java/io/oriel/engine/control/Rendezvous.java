package io.oriel.engine.control;

import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where rank 0 listens, and where the others look for it. Its text is for messages. */
sealed interface Rendezvous {
  Pattern HOST_AND_PORT = Pattern.compile("(\\[[^\\]]+]|[^:\\[\\]/\\s]+):(\\d{1,5})");
  String UNIX_PREFIX = "unix:";

  static Rendezvous parse(Settings settings) {
    String text = settings.text(Setting.COORDINATOR).orElseThrow();
    if (text.startsWith(UNIX_PREFIX) && text.length() > UNIX_PREFIX.length()) {
      return new Local(Path.of(text.substring(UNIX_PREFIX.length())));
    }
    Matcher parts = HOST_AND_PORT.matcher(text);
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
    if (port < 1 || port > 65535) {
      throw settings.invalid(
          Setting.COORDINATOR, "HOST:PORT, [IPV6]:PORT or unix:PATH, with a port from 1 to 65535");
    }
    Network network = new Network(parts.group(1), port);
    if (network.literal().filter(InetAddress::isAnyLocalAddress).isPresent()) {
      throw settings.invalid(Setting.COORDINATOR, "an address at which peers reach rank 0");
    }
    return network;
  }

  /** The socket family for an address; an IPv4 address never gets a dual-stack socket. */
  static ProtocolFamily family(SocketAddress address) {
    if (address instanceof InetSocketAddress inet) {
      return inet.getAddress() instanceof Inet4Address
          ? StandardProtocolFamily.INET
          : StandardProtocolFamily.INET6;
    }
    return StandardProtocolFamily.UNIX;
  }

  /** The host part of a socket's address: loopback for a wildcard or a Unix socket. */
  static InetAddress host(SocketAddress address) {
    return address instanceof InetSocketAddress inet && !inet.getAddress().isAnyLocalAddress()
        ? inet.getAddress()
        : InetAddress.getLoopbackAddress();
  }

  SocketAddress listenAddress() throws UnknownHostException;

  /** At least one, best first. Some may lead nowhere, or to a stranger. */
  List<SocketAddress> dialAddresses() throws UnknownHostException;

  /** What to check when rank 0 cannot be reached. */
  default String remedy() {
    return "start it, check " + Setting.COORDINATOR.variable();
  }

  /** A Unix domain socket, for a job on one host. */
  record Local(Path path) implements Rendezvous {
    @Override
    public SocketAddress listenAddress() {
      return UnixDomainSocketAddress.of(path);
    }

    @Override
    public List<SocketAddress> dialAddresses() {
      return List.of(listenAddress());
    }

    @Override
    public String toString() {
      return UNIX_PREFIX + path;
    }
  }

  /** What a launcher carried. Rank 0 listens on its first address. */
  record Announced(List<InetAddress> hosts, int port) implements Rendezvous {
    @Override
    public SocketAddress listenAddress() {
      return dialAddresses().getFirst();
    }

    @Override
    public List<SocketAddress> dialAddresses() {
      return hosts.stream().<SocketAddress>map(host -> new InetSocketAddress(host, port)).toList();
    }

    @Override
    public String remedy() {
      return "check the firewall and " + Setting.NETWORK.variable();
    }

    @Override
    public String toString() {
      return "port " + port + " of " + hosts.stream().map(InetAddress::getHostAddress).toList();
    }
  }

  /** A TCP port. */
  record Network(String host, int port) implements Rendezvous {
    private static final Pattern LOCALHOST = Pattern.compile("(?i)(.*[.-])?localhost6?(\\..*)?");

    /**
     * What a host makes of its own name says nothing of where peers will arrive: it may be
     * loopback, a bridge, or not known yet.
     */
    @Override
    public SocketAddress listenAddress() throws UnknownHostException {
      return isOneAddress()
          ? new InetSocketAddress(InetAddress.getByName(host), port)
          : new InetSocketAddress(port);
    }

    /** Loopback stands for this host's addresses, so only ranks of other hosts arrive by those. */
    @Override
    public List<SocketAddress> dialAddresses() throws UnknownHostException {
      if (isOneAddress()) {
        return List.of(listenAddress());
      }
      List<InetAddress> own = HostAddress.all().stream().map(HostAddress::address).toList();
      return Stream.of(InetAddress.getAllByName(host))
          .map(
              found ->
                  found.isLoopbackAddress() || own.contains(found)
                      ? InetAddress.getLoopbackAddress()
                      : found)
          .distinct()
          .<SocketAddress>map(found -> new InetSocketAddress(found, port))
          .toList();
    }

    private boolean isOneAddress() {
      return literal().isPresent() || LOCALHOST.matcher(host).matches();
    }

    Optional<InetAddress> literal() {
      try {
        return Optional.of(InetAddress.ofLiteral(host));
      } catch (IllegalArgumentException e) {
        return Optional.empty();
      }
    }

    @Override
    public String toString() {
      return host + ":" + port;
    }
  }
}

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
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where rank 0 listens. Its text is the value of the setting. */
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

  /** Successive attempts go round the addresses that a name has. */
  SocketAddress dialAddress(int attempt) throws UnknownHostException;

  /** A Unix domain socket, for a job on one host. */
  record Local(Path path) implements Rendezvous {
    @Override
    public SocketAddress listenAddress() {
      return UnixDomainSocketAddress.of(path);
    }

    @Override
    public SocketAddress dialAddress(int attempt) {
      return listenAddress();
    }

    @Override
    public String toString() {
      return UNIX_PREFIX + path;
    }
  }

  /** A TCP port. */
  record Network(String host, int port) implements Rendezvous {
    private static final Pattern LOCALHOST = Pattern.compile("(?i)(.*[.-])?localhost6?(\\..*)?");

    /**
     * A host's own name often resolves to loopback on that host alone, and then says nothing of the
     * address at which peers will arrive.
     */
    @Override
    public SocketAddress listenAddress() throws UnknownHostException {
      InetAddress address = InetAddress.getAllByName(host)[0];
      boolean ownName =
          address.isLoopbackAddress() && literal().isEmpty() && !LOCALHOST.matcher(host).matches();
      return ownName ? new InetSocketAddress(port) : new InetSocketAddress(address, port);
    }

    @Override
    public SocketAddress dialAddress(int attempt) throws UnknownHostException {
      InetAddress[] addresses = InetAddress.getAllByName(host);
      return new InetSocketAddress(addresses[attempt % addresses.length], port);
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

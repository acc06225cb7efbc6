package io.oriel.engine.control;

import java.net.InetAddress;
import java.net.ProtocolException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What rank 0 publishes through the launcher.
 *
 * @param host the identity of its host
 * @param secret in hexadecimal
 * @param chosen whether a setting chose the one address, so that rank 0 listens on no other
 */
record Announcement(
    String host, String secret, int port, boolean chosen, List<InetAddress> addresses) {
  /** Even in IPv6, this many fit in a launcher's value. */
  static final int MAX_ADDRESSES = 16;

  private static final String FORM =
      "[-0-9a-f]+,[0-9a-f]{64},[0-9]{1,5},(true|false)(,[^,]+){0,16}";

  static Announcement parse(String text) throws ProtocolException {
    try {
      if (text.matches(FORM)) {
        String[] fields = text.split(",", -1);
        int port = Integer.parseInt(fields[2]);
        if (port > 0 && port <= 65535) {
          return new Announcement(
              fields[0],
              fields[1],
              port,
              Boolean.parseBoolean(fields[3]),
              Stream.of(fields).skip(4).map(InetAddress::ofLiteral).toList());
        }
      }
    } catch (IllegalArgumentException noAddress) {
      // As any other malformed text, which may hold the secret and so is not quoted.
    }
    throw new ProtocolException(
        "what rank 0 published is malformed; all ranks need the same Oriel");
  }

  String encode() {
    return Stream.concat(
            Stream.of(host, secret, Integer.toString(port), Boolean.toString(chosen)),
            addresses.stream().map(InetAddress::getHostAddress))
        .collect(Collectors.joining(","));
  }

  /** For a rank on rank 0's host. Arriving by loopback shows that it is one. */
  List<InetAddress> fromSameHost() {
    return Stream.concat(
            Stream.of(InetAddress.getLoopbackAddress()), addresses.stream().filter(_ -> chosen))
        .toList();
  }

  /**
   * For a rank on another host, neighbours first. An address that this host has too, as a container
   * bridge's often is, cannot lead to rank 0.
   */
  List<InetAddress> from(List<HostAddress> own) {
    return addresses.stream()
        .filter(theirs -> own.stream().noneMatch(ours -> ours.address().equals(theirs)))
        .sorted(
            Comparator.comparing(
                theirs -> own.stream().noneMatch(ours -> ours.up() && ours.isOnSubnetOf(theirs))))
        .toList();
  }

  @Override
  public String toString() {
    return "port " + port + " of " + addresses.stream().map(InetAddress::getHostAddress).toList();
  }
}

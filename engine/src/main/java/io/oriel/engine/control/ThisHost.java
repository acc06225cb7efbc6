package io.oriel.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Which host this is, and which of its addresses the user wants. */
public final class ThisHost {
  private ThisHost() {}

  /** The same in processes that share a loopback interface, whatever a launcher calls a node. */
  static String identity() {
    String facts;
    try {
      facts =
          Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
              + Files.readSymbolicLink(Path.of("/proc/self/ns/net"));
    } catch (IOException notLinux) {
      facts = HostAddress.all().toString();
    }
    return UUID.nameUUIDFromBytes(facts.getBytes(UTF_8)).toString();
  }

  /** Empty if the network setting is not set; an error if nothing in its list is here and up. */
  public static Optional<InetAddress> chosenAddress(Settings settings) {
    if (settings.text(Setting.NETWORK).isEmpty()) {
      return Optional.empty();
    }
    List<HostAddress> usable = HostAddress.all().stream().filter(HostAddress::up).toList();
    return settings.networks(Setting.NETWORK).stream()
        .flatMap(
            choice ->
                usable.stream()
                    .filter(each -> choice.includes(each.interfaceName(), each.address())))
        .map(HostAddress::address)
        .findFirst()
        .or(
            () -> {
              throw settings.invalid(
                  Setting.NETWORK,
                  "an interface or subnet that is up on this host, which has " + usable);
            });
  }
}

package io.oriel.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A control plane whose address is the same on all ranks of a host, and on no other host. */
record Addressed(ControlPlane joined, InetAddress address) implements ControlPlane {
  /** Collective. A job on one host stays on loopback. If it fails, every rank hears why. */
  static ControlPlane agree(ControlPlane joined, Settings settings) {
    if (joined.address().isLoopbackAddress()) {
      return joined;
    }
    try {
      InetAddress own = ThisHost.chosenAddress(settings).orElse(joined.address());
      return new Addressed(joined, addressOfHost(joined, own));
    } catch (OrielException e) {
      joined.reportFailure(joined.rank(), String.valueOf(e.getMessage()));
      joined.close();
      throw e;
    }
  }

  /** Ranks of one host may have reached rank 0 by different networks; the lowest decides. */
  private static InetAddress addressOfHost(ControlPlane job, InetAddress own) {
    String host = ThisHost.identity();
    Map<String, String> addresses = new HashMap<>();
    Map<String, Integer> firstWithAddress = new HashMap<>();
    List<byte[]> all = job.allGather((host + " " + own.getHostAddress()).getBytes(UTF_8));
    for (int rank = 0; rank < all.size(); rank++) {
      String[] said = new String(all.get(rank), UTF_8).split(" ", 2);
      if (addresses.putIfAbsent(said[0], said[1]) == null) {
        Integer other = firstWithAddress.putIfAbsent(said[1], rank);
        if (other != null) {
          throw new OrielException(
              ErrorClass.OTHER,
              "ranks %d and %d are on different hosts that both have the address %s; set %s to a network that joins them"
                  .formatted(other, rank, said[1], Setting.NETWORK.variable()));
        }
      }
    }
    return InetAddress.ofLiteral(requireNonNull(addresses.get(host)));
  }

  @Override
  public int rank() {
    return joined.rank();
  }

  @Override
  public int size() {
    return joined.size();
  }

  @Override
  public JobSecret secret() {
    return joined.secret();
  }

  @Override
  public List<byte[]> allGather(byte[] contribution) {
    return joined.allGather(contribution);
  }

  @Override
  public void reportFailure(int rank, String reason) {
    joined.reportFailure(rank, reason);
  }

  @Override
  public void leave() {
    joined.leave();
  }

  @Override
  public void close() {
    joined.close();
  }
}

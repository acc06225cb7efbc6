package io.oriel.transport.tcp;

import io.oriel.spi.JobSecret;
import io.oriel.spi.Setting;
import io.oriel.spi.Statistic;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import javax.net.ssl.SSLException;

/**
 * Encrypts every link of a {@link TcpTransport}. TLS begins once both ends have proved the secret,
 * so a stranger's bytes never reach it. An address is the certificate's proof, then TCP's address.
 */
final class TlsTransport implements Transport {
  private final TcpTransport below;
  private final Credentials credentials;
  private final Map<Integer, TlsLink> links = new HashMap<>();

  /** Links that have just been connected, or may hold bytes. */
  private final Set<TlsLink> attended = new LinkedHashSet<>();

  private boolean room;

  private TlsTransport(TcpTransport below, Credentials credentials) {
    this.below = below;
    this.credentials = credentials;
    below.onConnected(peer -> attended.add(link(peer)));
  }

  static TlsTransport open(TransportContext context, Sockets sockets) throws UnavailableException {
    try {
      Credentials credentials = new Credentials(context.secret(), context.rank());
      return new TlsTransport(TcpTransport.open(context, sockets), credentials);
    } catch (GeneralSecurityException | SSLException e) {
      throw new UnavailableException(
          "cannot set up TLS (%s); it needs Ed25519 and TLS 1.3 from this JVM".formatted(e), e);
    }
  }

  @Override
  public byte[] address() {
    byte[] plain = below.address();
    return ByteBuffer.allocate(JobSecret.PROOF_BYTES + plain.length)
        .put(credentials.ownProof())
        .put(plain)
        .array();
  }

  @Override
  public void start(List<byte[]> addresses) throws UnavailableException {
    List<byte[]> proofs = new ArrayList<>();
    List<byte[]> plain = new ArrayList<>();
    for (byte[] address : addresses) {
      // TCP's own address is shorter than a proof.
      if (address.length < JobSecret.PROOF_BYTES) {
        throw new UnavailableException(
            "%s is on for rank %d, but off for rank %d; set it alike on all ranks"
                .formatted(Setting.TLS.variable(), below.rank(), plain.size()));
      }
      proofs.add(Arrays.copyOf(address, JobSecret.PROOF_BYTES));
      plain.add(Arrays.copyOfRange(address, JobSecret.PROOF_BYTES, address.length));
    }
    credentials.trust(proofs);
    below.start(plain);
  }

  @Override
  public TlsLink link(int peer) {
    return links.computeIfAbsent(
        peer, _ -> new TlsLink(this, below.link(peer), credentials.engineFor(peer)));
  }

  @Override
  public boolean poll(IntConsumer readable) {
    boolean connected =
        below.poll(
            peer -> {
              link(peer).advance();
              readable.accept(peer);
            });
    for (TlsLink link : List.copyOf(attended)) {
      link.advance();
      if (link.holdsInput()) {
        readable.accept(link.peer());
      }
    }
    attended.removeIf(link -> !link.needsPolls());
    boolean result = connected || room;
    room = false;
    return result;
  }

  /** A link with unsent bytes has found its socket full, which ends the sleep once it has room. */
  @Override
  public boolean arm() {
    return !room && attended.stream().noneMatch(TlsLink::holdsInput) && below.arm();
  }

  @Override
  public void await() {
    below.await();
  }

  @Override
  public void wakeup() {
    below.wakeup();
  }

  @Override
  public List<Statistic> statistics() {
    return below.statistics();
  }

  @Override
  public void close() {
    below.close();
  }

  void attend(TlsLink link) {
    if (link.needsPolls()) {
      attended.add(link);
    }
  }

  /** A link that refused writes would now take them. */
  void gotRoom() {
    room = true;
    below.wakeupIfArmed();
  }
}

package io.oriel.transport.tcp;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProtocols;
import io.netty.handler.ssl.SslProvider;
import io.oriel.spi.JobSecret;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Binds TLS to the job's secret. Each rank publishes a proof of the secret over its rank and its
 * certificate, and both ends of a connection accept only the certificate that the other's covers.
 */
final class Credentials {
  private static final String ROLE = "tcp certificate";

  private final JobSecret secret;
  private final int rank;
  private final byte[] ownProof;
  private final SslContext client;
  private final SslContext server;
  private List<byte[]> proofs = List.of();

  Credentials(JobSecret secret, int rank) throws GeneralSecurityException, SSLException {
    this.secret = secret;
    this.rank = rank;
    Identity own = Identity.generate();
    ownProof = secret.proof(ROLE, rank, rank, own.certificate().getEncoded());
    client =
        build(
            SslContextBuilder.forClient()
                .keyManager(own.key(), own.certificate())
                .endpointIdentificationAlgorithm(null));
    server =
        build(
            SslContextBuilder.forServer(own.key(), own.certificate())
                .clientAuth(ClientAuth.REQUIRE));
  }

  byte[] ownProof() {
    return ownProof.clone();
  }

  void trust(List<byte[]> proofsByRank) {
    proofs = proofsByRank;
  }

  /** The lower rank is the client, whichever dialled. The peer's rank is the engine's host name. */
  SSLEngine engineFor(int peer) {
    SslContext side = rank < peer ? client : server;
    return side.newEngine(UnpooledByteBufAllocator.DEFAULT, Integer.toString(peer), -1);
  }

  private SslContext build(SslContextBuilder builder) throws SSLException {
    return builder
        .sslProvider(SslProvider.JDK)
        .protocols(SslProtocols.TLS_v1_3)
        .ciphers(List.of("TLS_AES_256_GCM_SHA384"))
        .trustManager(new Trust())
        .build();
  }

  private final class Trust extends X509ExtendedTrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      checkServerTrusted(chain, type, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
        throws CertificateException {
      int peer = Integer.parseInt(engine.getPeerHost());
      if (!secret.verify(proofs.get(peer), ROLE, peer, peer, chain[0].getEncoded())) {
        throw new CertificateException("the certificate is not rank " + peer + "'s in this job");
      }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      throw noRank();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
        throws CertificateException {
      throw noRank();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw noRank();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw noRank();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }

    private static CertificateException noRank() {
      return new CertificateException("the connection belongs to no rank");
    }
  }
}

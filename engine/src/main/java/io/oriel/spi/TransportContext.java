package io.oriel.spi;

import java.net.InetAddress;

/**
 * What a transport knows of its job.
 *
 * @param address this host's address as peers reach it; loopback in a job on one host
 * @param failures told, from any thread, of a link that broke or could not be made
 */
public record TransportContext(
    int rank,
    int size,
    InetAddress address,
    JobSecret secret,
    Settings settings,
    FailureListener failures) {}

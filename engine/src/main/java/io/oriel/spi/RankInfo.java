package io.oriel.spi;

import java.net.InetAddress;
import java.util.List;

/**
 * A rank, as observers see it.
 *
 * @param localRank its place among the ranks on its host
 * @param address this host's address as peers reach it; loopback in a job on one host
 * @param transports those that opened on every rank, in order of preference
 */
public record RankInfo(
    int rank,
    int size,
    int localRank,
    InetAddress address,
    Settings settings,
    List<String> transports,
    List<Statistic> statistics) {}

package io.oriel.transport.rdma.verbs;

/**
 * What one port of a device offers.
 *
 * @param maxReads how many reads and atomics a queue pair may have under way, in either direction
 */
public record DeviceAttributes(
    String name,
    int port,
    boolean active,
    boolean atomics,
    long maxMessageBytes,
    long maxRegionBytes,
    int maxWorkRequests,
    int maxCompletions,
    int maxReads) {}

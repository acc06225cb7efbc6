package io.oriel.transport.rdma;

import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.DeviceAttributes;
import java.util.List;

/**
 * The sizes that a rank keeps to: the least of the device's limits, the settings and our own.
 *
 * @param regionBytes a power of two, so that no aligned buffer or word spans two memory regions
 * @param reads the reads and atomics that one queue pair may have under way
 */
record Limits(
    int messageBytes,
    long regionBytes,
    long registeredBytes,
    int sendDepth,
    int completions,
    int reads) {
  private static final int SEND_DEPTH = 256;
  private static final int READS = 64;
  private static final int LEAST_REGION_BYTES = 4096;

  static Limits of(Settings settings) {
    long message = atLeast(settings, Setting.RDMA_MAX_MESSAGE, Long.BYTES);
    long region = atLeast(settings, Setting.RDMA_MAX_REGION, LEAST_REGION_BYTES);
    return new Limits(
        (int) Math.min(message, StagingPool.CHUNK_BYTES),
        region,
        atLeast(settings, Setting.RDMA_MAX_REGISTERED, 0),
        SEND_DEPTH,
        Integer.MAX_VALUE,
        READS);
  }

  private static long atLeast(Settings settings, Setting setting, long least) {
    long bytes = settings.bytes(setting).orElse(Long.MAX_VALUE);
    if (bytes < least) {
      throw settings.invalid(setting, "at least " + least + " bytes");
    }
    return bytes;
  }

  /** Lowers these limits to a device's, or declines a device that cannot serve. */
  Limits on(DeviceAttributes device) throws UnavailableException {
    if (!device.active()) {
      throw Ports.down(List.of(device.name() + " port " + device.port()));
    }
    if (!device.atomics() || device.maxReads() < 1) {
      throw new UnavailableException(
          "RDMA device %s has no atomics, which locks need; use a device that has them, or tcp"
              .formatted(device.name()));
    }
    int least = Math.min(device.maxWorkRequests(), device.maxCompletions() / 2);
    if (least < RdmaLink.SLOTS) {
      throw new UnavailableException(
          "RDMA device %s has queues of %d entries, but %d are needed; use another device, or tcp"
              .formatted(device.name(), least, RdmaLink.SLOTS));
    }
    long region = Long.highestOneBit(Math.min(regionBytes, device.maxRegionBytes()));
    return new Limits(
        (int) Math.min(messageBytes, Math.min(device.maxMessageBytes(), region)),
        region,
        registeredBytes,
        Integer.highestOneBit(Math.min(sendDepth, least)),
        Math.min(completions, device.maxCompletions()),
        Math.min(reads, device.maxReads()));
  }

  /** When a queue pair breaks, every request completes, signalled or not. */
  int completionsPerConnection() {
    return sendDepth + RdmaLink.SLOTS;
  }
}

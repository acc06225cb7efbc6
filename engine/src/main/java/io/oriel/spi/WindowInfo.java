package io.oriel.spi;

import io.oriel.Flavor;

/**
 * A window, as observers see it.
 *
 * @param bytes of this rank's memory
 */
public record WindowInfo(String name, String transport, Flavor flavor, long bytes) {}

package io.oriel.it.simulated;

import io.oriel.spi.RemoteMemory;

/**
 * A registration as peers know it.
 *
 * @param misalignment the bytes by which it starts past an aligned word
 */
record SimulatedRegion(int rank, int id, long bytes, int misalignment, boolean writable)
    implements RemoteMemory.Region {}

/**
 * One-sided communication with the semantics of MPI-4.1. Start at {@link io.oriel.Job}.
 *
 * <p>Every type here may be used from many threads at once, virtual ones included. Waiting calls
 * ignore interrupts and keep the interrupt flag; they end when the job fails.
 */
@NullMarked
package io.oriel;

import org.jspecify.annotations.NullMarked;

/**
 * The one-sided protocols: three components at the origin, the agent at the target, and the signals
 * of active synchronisation. Unless a class says otherwise, its caller holds the engine's lock,
 * which a waiting method releases meanwhile. Offsets are bytes, and ranks are the window's.
 */
@NullMarked
package io.oriel.engine.rma;

import org.jspecify.annotations.NullMarked;

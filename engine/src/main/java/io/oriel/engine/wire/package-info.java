/**
 * Frames over the transports' byte streams, and the progress that moves them. Unless a method says
 * otherwise, its caller holds the rank's {@link io.oriel.engine.wire.EngineLock}.
 */
@NullMarked
package io.oriel.engine.wire;

import org.jspecify.annotations.NullMarked;

/** A rank's job and communicators, assembled from the engine's parts. Not for programs to use. */
@NullMarked
package io.oriel.engine;

import org.jspecify.annotations.NullMarked;

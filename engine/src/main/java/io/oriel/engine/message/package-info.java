/** Two-sided messages: matching, the eager and rendezvous protocols, and collectives. */
@NullMarked
package io.oriel.engine.message;

import org.jspecify.annotations.NullMarked;

/** What surrounds every public call: observers, error handlers and requests. */
@NullMarked
package io.oriel.engine.call;

import org.jspecify.annotations.NullMarked;

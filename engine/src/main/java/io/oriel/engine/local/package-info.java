/** A job inside one JVM: its control plane, its transport and its shared memory. */
@NullMarked
package io.oriel.engine.local;

import org.jspecify.annotations.NullMarked;

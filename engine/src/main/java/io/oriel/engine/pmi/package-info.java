/** Clients of the two interfaces that cluster launchers offer: PMI-1 and PMIx. */
@NullMarked
package io.oriel.engine.pmi;

import org.jspecify.annotations.NullMarked;

/** Micrometer meters of a rank, and their Prometheus endpoint. */
@NullMarked
package io.oriel.monitoring;

import org.jspecify.annotations.NullMarked;

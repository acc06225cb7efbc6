/** A rank's meters, and the ways out: a Micrometer registry, an endpoint, a report and JFR. */
@NullMarked
package io.oriel.monitoring;

import org.jspecify.annotations.NullMarked;

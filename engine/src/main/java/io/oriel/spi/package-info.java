/** The seams that transports, bootstraps and observers plug into, through ServiceLoader. */
@NullMarked
package io.oriel.spi;

import org.jspecify.annotations.NullMarked;

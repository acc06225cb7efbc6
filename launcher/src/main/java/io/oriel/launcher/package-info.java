/** The {@code oriel} command. */
@NullMarked
package io.oriel.launcher;

import org.jspecify.annotations.NullMarked;

/** What runs around a program in each rank's JVM, and what it tells the launcher. */
@NullMarked
package io.oriel.launcher.rank;

import org.jspecify.annotations.NullMarked;

/** The two-rank benchmark, written against the public API only. */
@NullMarked
package io.oriel.launcher.bench;

import org.jspecify.annotations.NullMarked;

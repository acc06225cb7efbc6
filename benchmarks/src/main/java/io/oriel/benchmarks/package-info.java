/** JMH benchmarks of single calls. */
@NullMarked
package io.oriel.benchmarks;

import org.jspecify.annotations.NullMarked;

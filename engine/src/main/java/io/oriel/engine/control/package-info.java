/** The control plane of a job whose ranks join through the environment: a star around rank 0. */
@NullMarked
package io.oriel.engine.control;

import org.jspecify.annotations.NullMarked;

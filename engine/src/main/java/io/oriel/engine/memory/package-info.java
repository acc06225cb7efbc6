/** Local memory: lifetimes, datatype traversal and element arithmetic. */
@NullMarked
package io.oriel.engine.memory;

import org.jspecify.annotations.NullMarked;

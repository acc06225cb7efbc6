/**
 * MPI's C and Fortran calls, on the public API. The generated {@code Entries} receives each upcall,
 * and calls the method that functions.txt names. Any thread may call, and none of this is API.
 */
@NullMarked
package io.oriel.bindings;

import org.jspecify.annotations.NullMarked;

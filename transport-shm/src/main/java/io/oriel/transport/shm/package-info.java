/** Links and window memory that the ranks of one Linux host share, in files that have no name. */
@NullMarked
package io.oriel.transport.shm;

import org.jspecify.annotations.NullMarked;

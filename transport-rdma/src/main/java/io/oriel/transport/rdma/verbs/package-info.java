/**
 * A DiSNI provider that calls libibverbs and librdmacm through {@code java.lang.foreign}. DiSNI's
 * own needs a JNI library that no distribution ships, and drops the operands of atomics.
 */
@NullMarked
package io.oriel.transport.rdma.verbs;

import org.jspecify.annotations.NullMarked;

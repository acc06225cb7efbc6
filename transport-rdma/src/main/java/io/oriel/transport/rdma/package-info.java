/**
 * InfiniBand and RoCE through DiSNI's verbs API. Unless a member says otherwise, it is used under
 * the engine's lock.
 */
@NullMarked
package io.oriel.transport.rdma;

import org.jspecify.annotations.NullMarked;

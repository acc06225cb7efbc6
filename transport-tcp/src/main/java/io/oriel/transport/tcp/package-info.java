/**
 * Links over TCP. The transport has no thread of its own: whichever thread holds the engine's lock
 * drives Netty's sockets and I/O handlers directly.
 */
@NullMarked
package io.oriel.transport.tcp;

import org.jspecify.annotations.NullMarked;

package io.oriel.spi;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * Ordered byte streams to the other ranks and, optionally, access to their memory.
 *
 * <p>Except for {@link #await}, {@link #wakeup} and the two for standing by, every method here, in
 * {@link Link}, {@link RemoteMemory} and {@link RemoteQueue} is called under the engine's lock: by
 * one thread at a time, but by any thread, virtual ones included. None of them may wait for a peer,
 * and the data path allocates nothing. Ranks are those of the whole job.
 */
public interface Transport extends AutoCloseable {
  /** What peers need to reach this rank. It travels over the authenticated control plane. */
  byte[] address();

  /**
   * Gives every rank's address, once, before any use. Connections are made later, on demand. A peer
   * connects only after all ranks have returned from this call.
   */
  void start(List<byte[]> addresses) throws UnavailableException;

  /** Whether the peer can be reached. Both ends give the same answer. */
  default boolean reaches(int peer) {
    return true;
  }

  /** The one stream to and from another rank; never asked for this rank itself. */
  Link link(int peer);

  /**
   * Moves I/O along without blocking. Names to {@code readable} each peer whose link may have bytes
   * to read, on every poll until they are read; naming one that has none is harmless. The callback
   * reads and writes links, and may use remote queues.
   *
   * @return whether, since the last poll, a connection was made, a remote operation completed, or a
   *     queue that refused work got room. Sleeping callers are woken only then.
   */
  boolean poll(IntConsumer readable);

  /**
   * Prepares for {@link #await}.
   *
   * @return false if there is work already, so that the engine should poll instead
   */
  boolean arm();

  /**
   * Blocks in the kernel, without the engine's lock, while other threads may go on using the
   * transport. Only the transport's progress thread calls it. It returns, possibly early, once
   * anything has happened since {@link #arm}: bytes to read, room in a link or queue that refused
   * work, a completion, a connection event, or {@link #wakeup}.
   */
  void await();

  /** Ends the current {@link #await}, or else the next. Any thread, with or without the lock. */
  void wakeup();

  /**
   * Holds the progress thread while callers poll, without the lock. It returns, possibly early, at
   * most this long after the later of its start and the last {@link #poll}.
   */
  default void standBy(long nanos) {
    LockSupport.parkNanos(nanos);
  }

  /** Ends the progress thread's current {@link #standBy}, or else its next. Any thread. */
  default void endStandBy(Thread progressThread) {
    LockSupport.unpark(progressThread);
  }

  default Optional<RemoteMemory> remoteMemory() {
    return Optional.empty();
  }

  default List<Statistic> statistics() {
    return List.of();
  }

  /**
   * Releases everything, registrations included. The progress thread has ended. Afterwards no peer
   * can touch this rank's memory.
   */
  @Override
  void close();
}

package io.oriel;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;

/** Memory that the ranks of a communicator expose to each other. Once closed, calls are WIN. */
public interface Window extends RemoteAccess, Synchronization, AutoCloseable {
  /** This rank's memory, 64-byte aligned if allocated. Do not use it after closing the window. */
  MemorySegment local();

  int rank();

  Group group();

  /** The bytes that a rank exposes. */
  long bytes(int rank);

  /** The transport that the ranks agreed on, such as "rdma" or "tcp". */
  String transport();

  /** Why each transport ahead of that one on the allowed list was passed over, by its name. */
  Map<String, String> refusals();

  String name();

  void setName(String name);

  /** The hints in force, by MPI's info keys. */
  Map<String, String> info();

  /**
   * Collective: changes {@code no_locks}; the other hints are fixed at creation. A value that its
   * key does not take is INFO_VALUE.
   */
  void setInfo(Map<String, String> info);

  <T> Optional<T> attribute(AttributeKey<T> key);

  /** A predefined key is a KEYVAL error. */
  <T> void setAttribute(AttributeKey<T> key, T value);

  /** Does nothing if there is no value. */
  void deleteAttribute(AttributeKey<?> key);

  ErrorHandler errorHandler();

  void setErrorHandler(ErrorHandler handler);

  /**
   * In a dynamic window: exposes memory until {@link #detach} or {@link #free}. It must not overlap
   * attached memory (RMA_ATTACH) or be confined (BUFFER). An access may cross regions that adjoin,
   * unless they lie in different shared arenas. Only the target can check an access to a dynamic
   * window, so RMA_RANGE comes from the call that completes it, which still does its work.
   *
   * @return the offset by which peers name its first byte; for native memory, its address
   */
  long attach(MemorySegment memory);

  /** Takes what {@link #attach} was given. No access touches the memory after this returns. */
  void detach(MemorySegment memory);

  /**
   * A rank's memory, for loads and stores: always in a shared window, and in others where it
   * happens to be mapped. Otherwise it is empty, as in MPI-4.1. RMA_FLAVOR in a dynamic window.
   */
  MemorySegment sharedQuery(int rank);

  /** The bytes in one unit of a rank's offsets. */
  int displacementUnit(int rank);

  /**
   * Collective: returns when no rank can touch this one's memory any more. An open epoch, or
   * operations that no fence has completed, are RMA_SYNC. Other ranks may call {@link #close}.
   */
  void free();

  /**
   * Completes this rank's operations, ends its epochs and gives the window up, without waiting for
   * other ranks to do so: their accesses here are served until all have closed. So it is safe while
   * an exception is in flight. It can be repeated, and does not throw for a failed job. If another
   * thread is still in a call on the window, that thread ends the epochs as it returns.
   */
  @Override
  void close();
}

package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Blocks one thread in the kernel until a channel has an event or another thread wakes it. */
public final class Sleeper implements AutoCloseable {
  private static final int WAKEUP = 0;
  private static final int COMPLETIONS = 1;
  private static final int CONNECTIONS = 2;
  private static final int DESCRIPTORS = 3;

  /** A further entry for the connection channel, which the sleeping thread does not touch. */
  private static final int PEEK = 3;

  private final MemorySegment poll = Native.function("poll");
  private final MemorySegment readCount = Native.function("eventfd_read");
  private final MemorySegment addCount = Native.function("eventfd_write");
  private final MemorySegment entries = Native.struct((PEEK + 1) * Abi.PollFd.SIZEOF);
  private final MemorySegment count = Native.struct(Long.BYTES);
  private final IbvCompChannel completions;
  private final int eventFd;
  private boolean closed;

  public Sleeper(IbvCompChannel completions, RdmaEventChannel connections) throws IOException {
    this.completions = completions;
    Native.Result created = Native.call("eventfd", 0, Abi.EFD_CLOEXEC | Abi.EFD_NONBLOCK);
    eventFd = (int) created.value();
    if (eventFd < 0) {
      throw Native.failure("eventfd", created.errno());
    }
    watch(WAKEUP, eventFd);
    watch(COMPLETIONS, completions.getFd());
    watch(CONNECTIONS, connections.getFd());
    watch(PEEK, connections.getFd());
  }

  /**
   * Consumes the wake-up or completion event that ends the sleep. A signal may end it early.
   *
   * @param timeoutMillis negative for no limit
   * @return whether a connection event is waiting
   */
  public boolean sleep(int timeoutMillis) {
    if (Native.direct(poll, entries.address(), DESCRIPTORS, timeoutMillis) <= 0) {
      return false;
    }
    if (isReady(WAKEUP)) {
      Native.direct(readCount, eventFd, count.address(), 0);
    }
    if (isReady(COMPLETIONS)) {
      ForeignProvider.VERBS.getCqEvent(completions, null, 0);
    }
    return isReady(CONNECTIONS);
  }

  /** Looks without blocking or allocating, while another thread may sleep. */
  public boolean hasConnectionEvent() {
    return Native.direct(poll, entries.address() + PEEK * Abi.PollFd.SIZEOF, 1, 0) > 0;
  }

  /** Any thread, even after closing, when the descriptor's number may belong to another file. */
  public synchronized void wake() {
    if (!closed) {
      Native.direct(addCount, eventFd, 1, 0);
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Native.call("close", eventFd);
    }
  }

  private void watch(long index, int fd) {
    entries.set(JAVA_INT, index * Abi.PollFd.SIZEOF + Abi.PollFd.FD, fd);
    entries.set(JAVA_SHORT, index * Abi.PollFd.SIZEOF + Abi.PollFd.EVENTS, (short) Abi.POLLIN);
  }

  private boolean isReady(long index) {
    return entries.get(JAVA_SHORT, index * Abi.PollFd.SIZEOF + Abi.PollFd.REVENTS) != 0;
  }
}

package io.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Blocks one thread in the kernel until an event, its alarm, or another thread wakes it. */
public final class Sleeper implements AutoCloseable {
  // A nap watches the first two entries, and a sleep the three from WAKEUP.
  private static final int ALARM = 0;
  private static final int WAKEUP = 1;
  private static final int COMPLETIONS = 2;
  private static final int CONNECTIONS = 3;

  /** A further entry for the connection channel, which the sleeping thread does not touch. */
  private static final int PEEK = 4;

  private final MemorySegment poll = Native.function("poll");
  private final MemorySegment readCount = Native.function("eventfd_read");
  private final MemorySegment addCount = Native.function("eventfd_write");
  private final MemorySegment entries = Native.struct((PEEK + 1) * Abi.PollFd.SIZEOF);
  private final MemorySegment count = Native.struct(Long.BYTES);
  private final MemorySegment setTimer = Native.function("timerfd_settime");
  private final MemorySegment delay = Native.struct(Abi.TimerSpec.SIZEOF);
  private final IbvCompChannel completions;
  private final int eventFd;
  private final int timerFd;
  private boolean closed;

  public Sleeper(IbvCompChannel completions, RdmaEventChannel connections) throws IOException {
    this.completions = completions;
    Native.Result created = Native.call("eventfd", 0, Abi.EFD_CLOEXEC | Abi.EFD_NONBLOCK);
    eventFd = (int) created.value();
    if (eventFd < 0) {
      throw Native.failure("eventfd", created.errno());
    }
    created = Native.call("timerfd_create", Abi.CLOCK_MONOTONIC, Abi.TFD_CLOEXEC);
    timerFd = (int) created.value();
    if (timerFd < 0) {
      Native.call("close", eventFd);
      throw Native.failure("timerfd_create", created.errno());
    }
    watch(ALARM, timerFd);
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
    if (!block(WAKEUP, CONNECTIONS, timeoutMillis)) {
      return false;
    }
    if (isReady(COMPLETIONS)) {
      ForeignProvider.VERBS.getCqEvent(completions, null, 0);
    }
    return isReady(CONNECTIONS);
  }

  /** Less than a second. It must be set before any thread puts a nap off. */
  public void setNapNanos(long nanos) {
    delay.set(JAVA_LONG, Abi.TimerSpec.IT_VALUE__TV_NSEC, nanos);
  }

  /** Ignores the channels. */
  public void nap() {
    putOffNap();
    block(ALARM, WAKEUP, -1);
  }

  /** Any thread, during a nap: it starts afresh, and its thread is not woken for that. */
  public void putOffNap() {
    Native.direct(setTimer, timerFd, 0, delay.address());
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
      Native.call("close", timerFd);
    }
  }

  private boolean block(long first, long last, int timeoutMillis) {
    long start = entries.address() + first * Abi.PollFd.SIZEOF;
    boolean ready = Native.direct(poll, start, last - first + 1, timeoutMillis) > 0;
    if (ready && isReady(WAKEUP)) {
      Native.direct(readCount, eventFd, count.address(), 0);
    }
    return ready;
  }

  private void watch(long index, int fd) {
    entries.set(JAVA_INT, index * Abi.PollFd.SIZEOF + Abi.PollFd.FD, fd);
    entries.set(JAVA_SHORT, index * Abi.PollFd.SIZEOF + Abi.PollFd.EVENTS, (short) Abi.POLLIN);
  }

  private boolean isReady(long index) {
    return entries.get(JAVA_SHORT, index * Abi.PollFd.SIZEOF + Abi.PollFd.REVENTS) != 0;
  }
}

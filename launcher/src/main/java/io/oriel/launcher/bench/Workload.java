package io.oriel.launcher.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Group;
import io.oriel.LockMode;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.launcher.bench.Row.Data;
import java.lang.foreign.MemorySegment;

/** One rank's work for one row, and the checks of its data. Iterations allocate nothing. */
final class Workload {
  static final int ORIGIN = 0;
  static final int TARGET = 1;

  private static final long XOR_SLOTS = 1 << 17;
  private static final long SEED = 88172645463325252L;

  private final Communicator world;
  private final Window window;
  private final MemorySegment buffer;
  private final Row row;
  private final int rank;
  private final Group peer;
  private final MemorySegment sent;
  private final MemorySegment received;
  private long done;
  private long random = SEED;
  private boolean wrong;

  Workload(Communicator world, Window window, MemorySegment buffer, Row row) {
    this.world = world;
    this.window = window;
    this.buffer = buffer;
    this.row = row;
    this.rank = world.rank();
    this.peer = world.group().exclude(rank);
    this.sent = buffer.asSlice(0, Long.BYTES);
    this.received = buffer.asSlice(Long.BYTES, Long.BYTES);
  }

  /** Collective. */
  void prepare() {
    Data data = row.step().data;
    long words = data == Data.XORS ? XOR_SLOTS : row.words();
    try (Epoch _ = window.lock(rank, LockMode.EXCLUSIVE)) {
      MemorySegment memory = window.local();
      for (long i = 0; i < words; i++) {
        memory.setAtIndex(JAVA_LONG, i, data == Data.READS ? pattern(i) : 0);
        if (data == Data.SUMS) {
          buffer.setAtIndex(JAVA_DOUBLE, i, addend(i));
        } else {
          buffer.setAtIndex(JAVA_LONG, i, data == Data.WRITES ? pattern(i) : 0);
        }
      }
    }
    world.barrier();
  }

  /** Each step has its own loop, so that the JIT compiles it as it would in a program. */
  void iterate(long iterations) {
    long end = done + iterations;
    switch (row.step()) {
      case PUT -> put(end);
      case GET -> get(end);
      case SUM -> sum(end);
      case XOR -> xor(end);
      case FETCH_AND_OP -> fetchAndOp(end);
      case COMPARE_AND_SWAP -> compareAndSwap(end);
      case LOCK_PUT, BUSY_LOCK_PUT -> lockPut(end);
      case FENCE_PUT -> fencePut(end);
      case PSCW_PUT -> pscwPut(end);
      case SEND_RECV -> sendRecv(end);
    }
  }

  /** Collective: whether both ranks found all data right. */
  boolean verify() {
    long[] iterations = {done};
    world.broadcast(ORIGIN, MemorySegment.ofArray(iterations));
    done = iterations[0];
    try (Epoch _ = window.lock(rank, LockMode.EXCLUSIVE)) {
      if (rank == ORIGIN) {
        checkOrigin();
      } else {
        checkTarget(window.local());
      }
    }
    return world.allReduce(Op.MAX, wrong ? 1L : 0L) == 0;
  }

  private void put(long end) {
    for (; done < end; done++) {
      issuePuts();
      window.flush(TARGET);
    }
  }

  private void get(long end) {
    long bytes = row.bytes();
    for (; done < end; done++) {
      buffer.set(JAVA_LONG, 0, 0);
      for (int i = 0; i < row.depth(); i++) {
        window.get(TARGET, i * bytes, buffer, i * bytes, bytes);
      }
      window.flush(TARGET);
      wrong |= buffer.get(JAVA_LONG, 0) != pattern(0);
    }
  }

  private void sum(long end) {
    for (; done < end; done++) {
      window.accumulate(TARGET, 0, Op.SUM, Datatype.DOUBLE, buffer, 0, row.bytes());
      window.flush(TARGET);
    }
  }

  private void xor(long end) {
    for (; done < end; done++) {
      for (int i = 0; i < row.depth(); i++) {
        long value = nextRandom();
        long at = (long) i * Long.BYTES;
        buffer.set(JAVA_LONG, at, value);
        window.accumulate(
            TARGET, slot(value) * Long.BYTES, Op.BXOR, Datatype.LONG, buffer, at, Long.BYTES);
      }
      window.flush(TARGET);
    }
  }

  private void fetchAndOp(long end) {
    for (; done < end; done++) {
      long old = window.fetchAndOp(TARGET, 0, Op.SUM, 1L);
      window.flush(TARGET);
      wrong |= old != done;
    }
  }

  private void compareAndSwap(long end) {
    for (; done < end; done++) {
      long old = window.compareAndSwap(TARGET, 0, done, done + 1);
      window.flush(TARGET);
      wrong |= old != done;
    }
  }

  private void lockPut(long end) {
    for (; done < end; done++) {
      window.lock(TARGET, LockMode.EXCLUSIVE);
      issuePuts();
      window.unlock(TARGET);
    }
  }

  /** One fence per iteration: it closes this epoch and opens the next. */
  private void fencePut(long end) {
    for (; done < end; done++) {
      if (rank == ORIGIN) {
        issuePuts();
      }
      window.fence();
    }
  }

  private void pscwPut(long end) {
    for (; done < end; done++) {
      if (rank == ORIGIN) {
        window.start(peer);
        issuePuts();
        window.complete();
      } else {
        window.post(peer);
        window.await();
      }
    }
  }

  private void sendRecv(long end) {
    for (; done < end; done++) {
      sent.set(JAVA_LONG, 0, done);
      received.set(JAVA_LONG, 0, -1);
      if (rank == ORIGIN) {
        world.send(TARGET, 0, sent);
        world.recv(TARGET, 0, received);
      } else {
        world.recv(ORIGIN, 0, received);
        world.send(ORIGIN, 0, received);
      }
      wrong |= received.get(JAVA_LONG, 0) != done;
    }
  }

  /** The first word carries the iteration's number, so that stale data is noticed. */
  private void issuePuts() {
    long bytes = row.bytes();
    buffer.set(JAVA_LONG, 0, done + 1);
    for (int i = 0; i < row.depth(); i++) {
      window.put(TARGET, i * bytes, buffer, i * bytes, bytes);
    }
  }

  private void checkOrigin() {
    for (long i = 0; row.step().data == Data.READS && i < row.words(); i++) {
      wrong |= buffer.getAtIndex(JAVA_LONG, i) != pattern(i);
    }
  }

  private void checkTarget(MemorySegment memory) {
    switch (row.step().data) {
      case WRITES, COUNTS -> {
        for (long i = 0; i < row.words(); i++) {
          wrong |= memory.getAtIndex(JAVA_LONG, i) != (i == 0 ? done : pattern(i));
        }
      }
      case SUMS -> {
        for (long i = 0; i < row.words(); i++) {
          wrong |= memory.getAtIndex(JAVA_DOUBLE, i) != (double) done * addend(i);
        }
      }
      case XORS -> {
        for (long i = 0; i < done * row.depth(); i++) {
          long value = nextRandom();
          buffer.setAtIndex(
              JAVA_LONG, slot(value), buffer.getAtIndex(JAVA_LONG, slot(value)) ^ value);
        }
        long bytes = XOR_SLOTS * Long.BYTES;
        wrong |= MemorySegment.mismatch(buffer, 0, bytes, memory, 0, bytes) >= 0;
      }
      case READS, ECHOES -> {}
    }
  }

  private long nextRandom() {
    random ^= random << 13;
    random ^= random >>> 7;
    random ^= random << 17;
    return random;
  }

  private static long slot(long value) {
    return value & (XOR_SLOTS - 1);
  }

  private static long pattern(long index) {
    return (index + 1) * 0x9e3779b97f4a7c15L;
  }

  private static double addend(long index) {
    return (double) (index % 7 + 1);
  }
}

package io.oriel;

import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Ranks that exchange messages, call collectives and create windows together.
 *
 * <p>All ranks make a communicator's collective calls in the same order, one at a time, with the
 * same root, operation and sizes. A plain {@link MemorySegment}, heap or native, stands for all of
 * its bytes.
 */
public interface Communicator extends Messaging {
  int rank();

  int size();

  Group group();

  String name();

  void setName(String name);

  ErrorHandler errorHandler();

  /** Communicators made from this one inherit it; windows start with THROW. */
  void setErrorHandler(ErrorHandler handler);

  /**
   * Collective: a window over new, zeroed memory. Sizes may differ by rank, and may be 0. If any
   * rank's arguments are wrong or its memory cannot be had, every rank gets the error.
   */
  Window allocateWindow(long bytes, WindowOptions options);

  default Window allocateWindow(long bytes) {
    return allocateWindow(bytes, WindowOptions.defaults());
  }

  /**
   * Collective: as {@link #allocateWindow}, for ranks of one host, which can also load and store
   * each other's memory through {@link Window#sharedQuery}. The ranks' parts lie end to end, unless
   * {@code alloc_shared_noncontig} is "true" on all of them. RMA_SHARED if they are on several.
   */
  Window allocateSharedWindow(long bytes, WindowOptions options);

  /**
   * Collective: a window over the caller's memory, which must stay valid until {@link Window#free}
   * returns. Heap arrays and shared arenas are served by the target's agent, with checked accesses;
   * automatic and global arenas are registered with the NIC. A confined arena is a BUFFER error.
   */
  Window createWindow(MemorySegment memory, WindowOptions options);

  /** Collective: a window with no memory until ranks {@link Window#attach} some. */
  Window createDynamicWindow(WindowOptions options);

  /** Collective. Does not complete one-sided operations. */
  void barrier();

  /** Collective: copies the root's buffer to the others. */
  void broadcast(int root, MemorySegment buffer);

  /**
   * Collective: combines all inputs, element by element, into the root's result. The type is dense
   * and of one element. The result may be the input, and is ignored on other ranks.
   */
  void reduce(int root, Op op, Datatype type, MemorySegment input, MemorySegment result);

  /** Collective: as {@link #reduce}, giving every rank the same bits. */
  void allReduce(Op op, Datatype type, MemorySegment input, MemorySegment result);

  default long allReduce(Op op, long value) {
    long[] values = {value};
    allReduce(op, Datatype.LONG, MemorySegment.ofArray(values), MemorySegment.ofArray(values));
    return values[0];
  }

  default double allReduce(Op op, double value) {
    double[] values = {value};
    allReduce(op, Datatype.DOUBLE, MemorySegment.ofArray(values), MemorySegment.ofArray(values));
    return values[0];
  }

  /** Collective: the root's result gets every input in rank order. It is ignored elsewhere. */
  void gather(int root, MemorySegment input, MemorySegment result);

  /** Collective: as {@link #gather}, to every rank. */
  void allGather(MemorySegment input, MemorySegment result);

  /** Collective: rank i gets the i-th part of the root's input, which is ignored elsewhere. */
  void scatter(int root, MemorySegment input, MemorySegment result);

  /** Collective: part j of rank i's input becomes part i of rank j's result. They may overlap. */
  void allToAll(MemorySegment input, MemorySegment result);

  /** Collective: the same ranks, with messages and collectives of their own. */
  Communicator dup();

  /** Collective: the ranks that give the same color, ordered by key and then by rank. */
  Communicator split(int color, int key);

  /** Collective: the ranks on this rank's host, in rank order. */
  Communicator splitByHost();

  /**
   * Collective on this communicator: one for the group, or empty if this rank is not in it. The
   * ranks' groups are equal or disjoint.
   */
  Optional<Communicator> create(Group group);

  /**
   * Collective on the group alone, which holds this rank and only ranks of this communicator
   * (GROUP). Its members give the same group and tag. The tag, at least 0, tells apart calls that
   * threads make at once, and never matches a message's.
   */
  Communicator createGroup(Group group, int tag);

  /**
   * Makes later calls COMM errors. It does not wait, and pending requests and windows live on. The
   * world cannot be freed.
   */
  void free();
}

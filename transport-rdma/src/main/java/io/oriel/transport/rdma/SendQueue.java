package io.oriel.transport.rdma;

import static io.oriel.transport.rdma.StagingPool.NO_ROOM;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCPostSend;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The work requests to one peer, from the chain that is held back to their completion.
 *
 * <p>Only the last request of a chain is ever signalled, and its completion retires all before it.
 * It is signalled whenever the chain keeps staging memory, or a quarter of the queue has gone
 * unsignalled. So whatever room is missing, a completion that frees it is on its way.
 */
final class SendQueue {
  private static final int CHAIN_REQUESTS = 32;
  private static final int CHAIN_BYTES = 2 * StagingPool.CHUNK_BYTES;

  /** A peer that has stopped answering must leave staging memory for the others. */
  private static final int STAGING_SHARE = StagingPool.BYTES / 2;

  private final Peer peer;
  private final Adapter adapter;
  private final Connector connector;
  private final StagingPool pool;
  private final Slot[] slots;
  private final IbvSendWR[] requests;
  private final List<IbvSendWR> chain = new ArrayList<>();

  private @Nullable SVCPostSend post;
  private long tag;
  private int inlineBytes;

  // Counts of requests since the start: retired <= posted <= queued.
  private long retired;
  private long posted;
  private long queued;
  private long lastSignalled;

  private int chainBytes;
  private int stagedBytes;

  /** What a request holds until it is retired. A length of 0 is no staging memory. */
  private static final class Slot {
    int offset;
    int length;
    boolean atomic;
    @Nullable MemorySegment result;
    long resultOffset;
  }

  SendQueue(Peer peer, Adapter adapter, Connector connector) {
    this.peer = peer;
    this.adapter = adapter;
    this.connector = connector;
    pool = adapter.pool;
    int depth = adapter.limits.sendDepth();
    slots = Stream.generate(Slot::new).limit(depth).toArray(Slot[]::new);
    requests =
        Stream.generate(SendQueue::newRequest)
            .limit(Math.min(CHAIN_REQUESTS, depth / 4))
            .toArray(IbvSendWR[]::new);
  }

  private static IbvSendWR newRequest() {
    IbvSendWR request = new IbvSendWR();
    request.getSg_list().add(new IbvSge());
    return request;
  }

  void attach(IbvQP qp, long tag, int inlineBytes) throws IOException {
    this.tag = tag;
    this.inlineBytes = inlineBytes;
    Collections.addAll(chain, requests);
    post = qp.postSend(chain, null);
    chain.clear();
  }

  /**
   * Finds room for one request and its bytes, connecting if need be. Nothing is claimed before
   * {@link #add}, so a copy that throws in between leaves no trace.
   *
   * @return an offset in the staging memory, or {@link StagingPool#NO_ROOM}
   */
  int reserve(int length) {
    if (chain.size() == requests.length || chainBytes + length > CHAIN_BYTES) {
      submit();
    }
    if (post == null) {
      connector.dial(peer);
      return NO_ROOM;
    }
    if (queued - retired == slots.length || stagedBytes + length > STAGING_SHARE) {
      return refuse();
    }
    if (length == 0) {
      return 0;
    }
    int offset = pool.find(length);
    if (offset == NO_ROOM) {
      connector.submitAll();
      offset = pool.find(length);
    }
    return offset == NO_ROOM || post == null ? refuse() : offset;
  }

  private int refuse() {
    adapter.counters.stalls.add(1);
    submit();
    return NO_ROOM;
  }

  /** Appends a request for what was just reserved; the caller fills in its remote side. */
  IbvSendWR add(int opcode, int offset, int length) {
    int index = index(queued++);
    Slot slot = slots[index];
    slot.offset = offset;
    slot.length = length;
    if (length > 0) {
      pool.take(offset, length);
    }
    chainBytes += length;
    stagedBytes += length;

    IbvSendWR request = requests[chain.size()];
    request.setWr_id(tag | index);
    request.setOpcode(opcode);
    request.setNum_sge(length == 0 ? 0 : 1);
    adapter.staging.describe(request.getSge(0), offset, length);
    chain.add(request);
    return request;
  }

  /** Has the newest request's bytes copied to the result when it is retired. */
  void deliverTo(@Nullable MemorySegment result, long resultOffset, boolean atomic) {
    Slot slot = slots[index(queued - 1)];
    slot.result = result;
    slot.resultOffset = resultOffset;
    slot.atomic = atomic;
  }

  /**
   * The staging offset at which these bytes would continue the newest request, if that is a write
   * still held back that ends at the address; or else {@link StagingPool#NO_ROOM}.
   */
  int continuation(long address, int key, int length, int messageBytes) {
    if (chain.isEmpty()) {
      return NO_ROOM;
    }
    IbvSendWR last = chain.getLast();
    Slot slot = slots[index(queued - 1)];
    boolean continues =
        last.getOpcode() == IbvSendWR.IBV_WR_RDMA_WRITE
            && last.getRdma().getRkey() == key
            && last.getRdma().getRemote_addr() + slot.length == address
            && slot.length + length <= messageBytes
            && pool.canGrow(slot.offset, slot.length, length);
    return continues ? slot.offset + slot.length : NO_ROOM;
  }

  /** Claims what {@link #continuation} has just returned. */
  void extend(int length) {
    Slot slot = slots[index(queued - 1)];
    slot.length += length;
    pool.grow(length);
    chainBytes += length;
    stagedBytes += length;
    chain.getLast().getSge(0).setLength(slot.length);
  }

  void submit() {
    SVCPostSend call = post;
    if (chain.isEmpty() || call == null) {
      return;
    }
    setFlags();
    try {
      call.execute();
    } catch (IOException e) {
      peer.fail("its RDMA connection took no more work (" + e.getMessage() + ")");
      return;
    }
    for (int i = 0; i < chain.size(); i++) {
      IbvSendWR request = chain.get(i);
      adapter.counters.countRequest(request.getOpcode());
      if (isInline(request)) {
        release(slots[index(posted + i)]);
      }
    }
    adapter.counters.posts.add(1);
    adapter.counters.outstanding.add(chain.size());
    posted = queued;
    chain.clear();
    chainBytes = 0;
  }

  private void setFlags() {
    boolean signal = queued - lastSignalled >= slots.length / 4;
    for (int i = 0; i < chain.size(); i++) {
      IbvSendWR request = chain.get(i);
      boolean inline = isInline(request);
      request.setSend_flags(inline ? IbvSendWR.IBV_SEND_INLINE : 0);
      signal |= !inline;
    }
    if (signal) {
      IbvSendWR last = chain.getLast();
      last.setSend_flags(last.getSend_flags() | IbvSendWR.IBV_SEND_SIGNALED);
      lastSignalled = queued;
    }
  }

  /** The post itself copies such a request's bytes. */
  private boolean isInline(IbvSendWR request) {
    int opcode = request.getOpcode();
    return (opcode == IbvSendWR.IBV_WR_RDMA_WRITE || opcode == IbvSendWR.IBV_WR_SEND_WITH_IMM)
        && request.getSge(0).getLength() <= inlineBytes;
  }

  long queued() {
    return queued;
  }

  long retired() {
    return retired;
  }

  /** Requests complete in order, so this slot's completion stands for all before it. */
  void retireThrough(int last) {
    int index;
    do {
      index = index(retired);
      Slot slot = slots[index];
      deliver(slot);
      release(slot);
      retired++;
      adapter.counters.outstanding.add(-1);
    } while (index != last);
  }

  private void deliver(Slot slot) {
    MemorySegment result = slot.result;
    if (result == null) {
      return;
    }
    MemorySegment staging = adapter.staging.memory();
    if (slot.atomic) {
      long old = staging.get(JAVA_LONG, slot.offset);
      result.set(
          JAVA_LONG_UNALIGNED,
          slot.resultOffset,
          adapter.reversesAtomicReplies ? Long.reverseBytes(old) : old);
    } else {
      MemorySegment.copy(staging, slot.offset, result, slot.resultOffset, slot.length);
    }
  }

  /** Frees all staging memory, once the queue pair is gone. What was under way never completes. */
  void abandon() {
    post = null;
    chain.clear();
    for (Slot slot : slots) {
      release(slot);
    }
    adapter.counters.outstanding.add(retired - posted);
    posted = retired;
  }

  private void release(Slot slot) {
    if (slot.length > 0) {
      pool.release(slot.offset);
      stagedBytes -= slot.length;
      slot.length = 0;
    }
    slot.result = null;
  }

  private int index(long sequence) {
    return (int) sequence & (slots.length - 1);
  }
}

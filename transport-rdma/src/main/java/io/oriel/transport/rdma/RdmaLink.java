package io.oriel.transport.rdma;

import static io.oriel.transport.rdma.StagingPool.NO_ROOM;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCPostRecv;
import io.oriel.spi.Link;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.LinkedList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A byte stream over SEND and RECV. A message costs a credit, which stands for a posted receive at
 * the peer. Credits come back in the immediate data of any message, or in an empty one once half
 * are owed. At most two empty messages can thus be under way, and two slots are kept for them.
 */
final class RdmaLink implements Link {
  static final int SLOTS = 32;

  private static final int MOST_SLOT_BYTES = 8 << 10;
  private static final int LEAST_SLOT_BYTES = 1 << 10;
  private static final int ALL_LINKS_BYTES = 16 << 20;
  private static final int CREDITS = SLOTS - 2;

  private final Peer peer;
  private final SendQueue sends;
  private final Adapter adapter;
  private final Consumer<Peer> readable;
  private final int slotBytes;
  private final int messageBytes;
  private final IbvRecvWR receive = new IbvRecvWR();

  // The messages that have arrived and are not yet read, oldest first, in a ring.
  private final int[] arrivedSlots = new int[SLOTS];
  private final int[] arrivedLengths = new int[SLOTS];
  private int oldest;
  private int arrived;
  private int consumed;

  private Registry.@Nullable Buffer buffer;
  private @Nullable SVCPostRecv post;
  private long tag;
  private int credits = CREDITS;
  private int owed;
  private boolean listed;

  /** Tells {@code readable} of arrivals, once until {@link #staysReadable} has returned false. */
  @SuppressWarnings("JdkObsolete") // DiSNI takes a LinkedList.
  RdmaLink(
      Peer peer,
      SendQueue sends,
      Adapter adapter,
      int ranks,
      int messageBytes,
      Consumer<Peer> readable) {
    this.peer = peer;
    this.sends = sends;
    this.adapter = adapter;
    this.readable = readable;
    slotBytes = slotBytes(ranks);
    this.messageBytes = Math.min(messageBytes, slotBytes);
    receive.setSg_list(new LinkedList<>(List.of(new IbvSge())));
  }

  /** Smaller in a large job, where any rank may connect. Both ends come to the same size. */
  static int slotBytes(int ranks) {
    int share = Integer.highestOneBit(ALL_LINKS_BYTES / SLOTS / ranks);
    return Math.clamp(share, LEAST_SLOT_BYTES, MOST_SLOT_BYTES);
  }

  void attach(IbvQP qp, long tag) throws IOException, UnavailableException {
    Registry.Buffer slots = buffer == null ? adapter.registry.buffer(SLOTS * slotBytes) : buffer;
    SVCPostRecv call = qp.postRecv(List.of(receive), null);
    buffer = slots;
    post = call;
    this.tag = tag;
    for (int slot = 0; slot < SLOTS; slot++) {
      postReceive(call, slots, slot);
    }
  }

  /** The queue pair is gone. What has arrived can still be read. */
  void detach() {
    post = null;
  }

  @Override
  public int write(
      MemorySegment head,
      long headOffset,
      int headLength,
      MemorySegment body,
      long bodyOffset,
      int bodyLength) {
    int total = (int) Math.min((long) headLength + bodyLength, Integer.MAX_VALUE);
    MemorySegment staging = adapter.staging.memory();
    int done = 0;
    while (done < total) {
      if (credits == 0) {
        adapter.counters.stalls.add(1);
        break;
      }
      int length = Math.min(total - done, messageBytes);
      int staged = sends.reserve(length);
      if (staged == NO_ROOM) {
        break;
      }
      int fromHead = Math.clamp((long) headLength - done, 0, length);
      if (fromHead > 0) {
        MemorySegment.copy(head, headOffset + done, staging, staged, fromHead);
      }
      if (fromHead < length) {
        long from = bodyOffset + done + fromHead - headLength;
        MemorySegment.copy(body, from, staging, (long) staged + fromHead, length - fromHead);
      }
      credits--;
      send(staged, length);
      done += length;
    }
    sends.submit();
    return done;
  }

  private void send(int staged, int length) {
    sends.add(IbvSendWR.IBV_WR_SEND_WITH_IMM, staged, length).setImm_data(owed);
    owed = 0;
  }

  /** Called whenever credits fall due, and whenever the send queue may have gained room. */
  void returnCredits() {
    if (owed >= CREDITS / 2 && sends.reserve(0) != NO_ROOM) {
      send(0, 0);
      sends.submit();
    }
  }

  void received(int slot, int length, int returnedCredits) {
    if (returnedCredits < 0 || returnedCredits > CREDITS - credits) {
      peer.fail(
          "it returned " + returnedCredits + " RDMA credits of " + (CREDITS - credits) + " used");
      return;
    }
    credits += returnedCredits;
    if (length == 0) {
      repost(slot);
      return;
    }
    int newest = (oldest + arrived++) % SLOTS;
    arrivedSlots[newest] = slot;
    arrivedLengths[newest] = length;
    if (!listed) {
      listed = true;
      readable.accept(peer);
    }
  }

  boolean staysReadable() {
    listed = arrived > 0;
    return listed;
  }

  @Override
  public int read(MemorySegment destination, long offset, int length) {
    Registry.Buffer slots = buffer;
    int done = 0;
    while (slots != null && arrived > 0 && done < length) {
      int slot = arrivedSlots[oldest];
      int count = Math.min(length - done, arrivedLengths[oldest] - consumed);
      MemorySegment.copy(
          slots.memory(), (long) slot * slotBytes + consumed, destination, offset + done, count);
      done += count;
      consumed += count;
      if (consumed == arrivedLengths[oldest]) {
        consumed = 0;
        oldest = (oldest + 1) % SLOTS;
        arrived--;
        repost(slot);
        owed++;
      }
    }
    returnCredits();
    return done;
  }

  private void repost(int slot) {
    if (post == null || buffer == null) {
      return;
    }
    try {
      postReceive(post, buffer, slot);
    } catch (IOException e) {
      peer.fail("its RDMA connection took no more receives (" + e.getMessage() + ")");
    }
  }

  private void postReceive(SVCPostRecv call, Registry.Buffer slots, int slot) throws IOException {
    receive.setWr_id(tag | slot);
    slots.describe(receive.getSg_list().getFirst(), slot * slotBytes, messageBytes);
    call.execute();
  }
}

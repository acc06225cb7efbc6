package io.oriel.engine.message;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.Status;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameHandler;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.IdTable;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Standoff;
import io.oriel.spi.Statistic;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rank's messages. A small one travels with its envelope while the sender has credit, so what a
 * receiver must hold is bounded; all others go by {@link Rendezvous}. Under the lock.
 */
public final class Messenger implements FrameHandler {
  static final int EAGER_BYTES = 16 << 10;

  /** What all peers together may leave unreceived at a rank. */
  private static final long UNRECEIVED_BYTES = 32 << 20;

  private static final long LEAST_CREDIT = 24 << 10;
  private static final int ENVELOPE_BYTES = 128;

  private record Context(Mailbox user, Mailbox collective) {}

  private final IdTable<Context> contexts = new IdTable<>();
  private final int rank;
  private final Standoff standoff;
  private final Rendezvous rendezvous;
  private final long fullCredit;
  private final long[] credit;
  private final long[] creditToReturn;
  private final long[] creditInUse;
  private final int[] offersHeld;

  private volatile long unreceivedBytes;
  private Status lastStatus = new Status(0, 0, 0);

  public Messenger(Progress progress, int size) {
    rank = progress.rank();
    standoff = progress.standoff();
    rendezvous = new Rendezvous(progress, size);
    fullCredit = Math.max(LEAST_CREDIT, UNRECEIVED_BYTES / size);
    credit = new long[size];
    creditToReturn = new long[size];
    creditInUse = new long[size];
    offersHeld = new int[size];
    Arrays.fill(credit, fullCredit);
  }

  /** A context has two mailboxes, which the sign of the id on the wire tells apart. */
  static int mailboxId(int context, boolean collective) {
    return collective ? ~context : context;
  }

  static boolean isCollective(int mailboxId) {
    return mailboxId < 0;
  }

  /** Peers may send to the context as soon as they learn its id. */
  public int openContext() {
    return contexts.add(new Context(new Mailbox(), new Mailbox()));
  }

  /** The context lives on until its posted receives have been matched. */
  public void closeContext(int id) {
    Context context = contexts.get(id);
    if (context != null) {
      context.user.close().forEach(this::discard);
      context.collective.close().forEach(this::discard);
      dropIfSpent(id, context.user);
    }
  }

  /** The program has finished, so it will enter no more collectives in the other contexts. */
  public void finishAllBut(int context) {
    Mailbox exempt = mailbox(mailboxId(context, true));
    for (Context each : contexts.values()) {
      if (!each.collective.equals(exempt)) {
        each.collective.finish();
      }
    }
  }

  /** Any thread. */
  public Statistic statistic() {
    return new Statistic(
        "messages.unreceived.bytes",
        "Memory held by messages that arrived before their receive",
        Map.of(),
        false,
        () -> unreceivedBytes);
  }

  @Override
  public void handle(Channel from, Frame frame) {
    switch (frame.type()) {
      case EAGER, OFFER -> onEnvelope(from, frame);
      case ACCEPT -> rendezvous.onAccept(from, frame);
      case DATA -> rendezvous.onData(frame);
      case CREDIT -> credit[from.peer()] += frame.offset();
      case IN_COLLECTIVE -> checkCollective(from, frame);
      default -> frame.require(false, "not a message");
    }
  }

  @Nullable Mailbox mailbox(int id) {
    Context context = contexts.get(isCollective(id) ? ~id : id);
    return context == null ? null : isCollective(id) ? context.collective : context.user;
  }

  /** With {@code blocking}, the caller stays until the send is done or the job ends. */
  Operation send(
      Channel channel,
      int mailbox,
      int source,
      int tag,
      MemorySegment data,
      long offset,
      long bytes,
      boolean blocking) {
    if (bytes <= EAGER_BYTES) {
      channel.reserve((int) bytes, 0);
      if (credit[channel.peer()] >= bytes + ENVELOPE_BYTES) {
        channel.copyPayload(data, offset, (int) bytes);
        credit[channel.peer()] -= bytes + ENVELOPE_BYTES;
        channel.send(FrameType.EAGER.plain(), (int) bytes, mailbox, source, 0, tag);
        return Operation.DONE;
      }
      channel.lane().stalled();
    }
    MemorySegment portable = data.asSlice(offset, bytes);
    if (Segments.isConfined(data)) {
      portable =
          blocking ? Segments.unchecked(portable) : Segments.temporary(bytes).copyFrom(portable);
    }
    Operation send = rendezvous.offer(channel, mailbox, source, tag, portable);
    channel.push();
    return send;
  }

  void deliver(Arrival arrival, Reception receive) {
    receive.matched(arrival.status);
    forget(arrival);
    if (arrival.sendId == Arrival.EAGER) {
      copyEager(MemorySegment.ofArray(arrival.payload), 0, receive);
    } else {
      rendezvous.accept(arrival, receive);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock; volatile for observers.
  private void onEnvelope(Channel from, Frame frame) {
    boolean eager = frame.type() == FrameType.EAGER;
    Status status =
        status(frame.token(), (int) frame.extra(), eager ? frame.length() : frame.offset());
    frame.require(status.bytes() >= 0 && frame.length() <= EAGER_BYTES, "size out of range");
    frame.require(
        eager || frame.length() == 0 || from.lane().transport().remoteMemory().isPresent(),
        "this transport has no remote memory");
    if (eager) {
      creditInUse[from.peer()] += frame.length() + ENVELOPE_BYTES;
      frame.require(creditInUse[from.peer()] <= fullCredit, "the sender had no credit");
    } else {
      // Collectives may go beyond the limit, by one offer for each thread that is in one.
      frame.require(++offersHeld[from.peer()] <= 2 * Rendezvous.MAX_OFFERS, "too many offers");
    }
    Mailbox mailbox = mailbox(frame.id());
    Reception receive = mailbox == null ? null : mailbox.takeReceive(status.source(), status.tag());
    if (receive != null && eager) {
      receive.matched(status);
      copyEager(frame.payload(), frame.payloadOffset(), receive);
      returnCredit(from, status.bytes());
    } else {
      int sendId = eager ? Arrival.EAGER : (int) (frame.extra() >>> Integer.SIZE);
      byte[] payload =
          frame.payload().asSlice(frame.payloadOffset(), frame.length()).toArray(JAVA_BYTE);
      Arrival arrival = new Arrival(from, status, sendId, payload);
      unreceivedBytes += payload.length + ENVELOPE_BYTES;
      if (receive != null) {
        deliver(arrival, receive);
      } else if (mailbox == null || mailbox.isClosed()) {
        discard(arrival);
      } else {
        mailbox.hold(arrival);
      }
    }
    if (mailbox != null && !isCollective(frame.id())) {
      dropIfSpent(frame.id(), mailbox);
    }
  }

  /** Messages of a series often have one envelope, which then costs no allocation. */
  private Status status(int source, int tag, long bytes) {
    if (lastStatus.source() != source || lastStatus.tag() != tag || lastStatus.bytes() != bytes) {
      lastStatus = new Status(source, tag, bytes);
    }
    return lastStatus;
  }

  private void checkCollective(Channel from, Frame frame) {
    Mailbox mailbox = mailbox(frame.id());
    if (mailbox == null) {
      return;
    }
    Step own = mailbox.step();
    int theirTag = (int) frame.extra();
    if (own.sequence() == frame.offset() && own.tag() != theirTag) {
      throw new OrielException(ErrorClass.NOT_SAME, own.contrast(rank, from.peer(), theirTag));
    }
    if (own.sequence() == frame.offset()) {
      standoff.sharedWith(own, frame.detail());
    }
    if (own.sequence() >= frame.offset()) {
      return;
    }
    String theirCall = Step.callOf(theirTag).methodName();
    if (mailbox.isFinished()) {
      throw new OrielException(
          ErrorClass.NOT_SAME,
          "it finished while rank %d called %s".formatted(from.peer(), theirCall));
    }
    standoff.missedBy(from.peer(), theirCall, frame.detail());
  }

  private static void copyEager(MemorySegment data, long offset, Reception receive) {
    if (receive.accepted() > 0) {
      Packing.copy(data, offset, receive.landing(), receive.landingOffset(), receive.accepted());
    }
    receive.finish();
  }

  private void discard(Arrival arrival) {
    forget(arrival);
    if (arrival.sendId != Arrival.EAGER) {
      rendezvous.release(arrival);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // As above.
  private void forget(Arrival arrival) {
    unreceivedBytes -= arrival.payload.length + ENVELOPE_BYTES;
    if (arrival.sendId == Arrival.EAGER) {
      returnCredit(arrival.channel, arrival.payload.length);
    } else {
      offersHeld[arrival.channel.peer()]--;
    }
  }

  private void returnCredit(Channel to, long bytes) {
    int peer = to.peer();
    creditInUse[peer] -= bytes + ENVELOPE_BYTES;
    creditToReturn[peer] += bytes + ENVELOPE_BYTES;
    if (creditToReturn[peer] >= fullCredit / 8) {
      to.post(FrameType.CREDIT.plain(), 0, 0, creditToReturn[peer]);
      creditToReturn[peer] = 0;
    }
  }

  private void dropIfSpent(int context, Mailbox user) {
    if (user.isClosed() && !user.hasPosted()) {
      contexts.remove(context);
    }
  }
}

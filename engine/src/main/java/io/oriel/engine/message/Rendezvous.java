package io.oriel.engine.message;

import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.IdTable;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.MalformedFrameException;
import io.oriel.engine.wire.Progress;
import io.oriel.spi.RemoteMemory;
import io.oriel.spi.RemoteMemory.Region;
import io.oriel.spi.RemoteMemory.Registration;
import io.oriel.spi.RemoteQueue;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Messages that move only once they are matched. The receiver reads registered memory where the
 * transport can; otherwise the sender streams it. Under the lock.
 */
final class Rendezvous {
  /** Unmatched offers to one peer, each of which costs it an envelope. */
  static final int MAX_OFFERS = 1 << 17;

  /** Beyond these, offers are streamed, which leaves lockable memory for windows. */
  private static final long MAX_REGISTERED_BYTES = 128 << 20;

  private static final int MAX_REGISTRATIONS = 256;

  private final Progress progress;
  private final IdTable<Send> sends = new IdTable<>();
  private final IdTable<Reception> streaming = new IdTable<>();
  private final int[] offersByPeer;

  private long registeredBytes;
  private int registrations;

  Rendezvous(Progress progress, int size) {
    this.progress = progress;
    this.offersByPeer = new int[size];
  }

  /** The data stays valid, for any thread, until the operation is done. */
  Operation offer(Channel channel, int mailbox, int source, int tag, MemorySegment data) {
    // Collectives offer a bounded number, and must get past a user's flood.
    while (offersByPeer[channel.peer()] >= MAX_OFFERS && !Messenger.isCollective(mailbox)) {
      channel.lane().stalled();
      progress
          .waitFor(channel.lane().alone(), "receives for earlier messages", "", channel.peer())
          .until(() -> offersByPeer[channel.peer()] < MAX_OFFERS);
    }
    offersByPeer[channel.peer()]++;
    Send send = new Send(channel, data);
    byte[] descriptor = send.register();
    long ids = (long) sends.add(send) << Integer.SIZE | tag;
    channel.reserve(descriptor.length, 0);
    channel.copyPayload(MemorySegment.ofArray(descriptor), 0, descriptor.length);
    channel.append(
        FrameType.OFFER.plain(), descriptor.length, mailbox, source, data.byteSize(), ids);
    return send;
  }

  void accept(Arrival offer, Reception receive) {
    Channel channel = offer.channel;
    if (receive.accepted() == 0) {
      release(offer);
      receive.finish();
    } else if (offer.payload.length > 0) {
      RemoteMemory remote = channel.lane().transport().remoteMemory().orElseThrow();
      channel
          .lane()
          .add(
              new Pull(offer, receive, remote.queue(channel.peer()), remote.region(offer.payload)));
    } else {
      int id = streaming.add(receive);
      channel.post(FrameType.ACCEPT.plain(), offer.sendId, id, receive.accepted());
    }
  }

  /** Tells the sender that nothing more is wanted. */
  void release(Arrival offer) {
    offer.channel.post(FrameType.ACCEPT.plain(), offer.sendId, 0, 0);
  }

  void onAccept(Channel from, Frame frame) {
    Send send = sends.get(frame.id());
    long bytes = frame.offset();
    if (send == null || !send.channel.equals(from) || bytes < 0 || bytes > send.data.byteSize()) {
      throw new MalformedFrameException("ACCEPT of " + bytes + " bytes matches no send");
    }
    sends.remove(frame.id());
    if (bytes == 0) {
      send.finish();
    } else {
      from.post(FrameType.DATA.plain(), frame.token(), 0, 0, 0, send.data, 0, bytes, send::finish);
    }
  }

  void onData(Frame frame) {
    Reception receive = streaming.get(frame.id());
    long offset = frame.offset();
    if (receive == null || offset < 0 || frame.length() > receive.accepted() - offset) {
      throw new MalformedFrameException("DATA at " + offset + " matches no receive");
    }
    boolean last = offset + frame.length() == receive.accepted();
    if (last) {
      streaming.remove(frame.id());
    }
    frame.deliver(
        receive.landing(), receive.landingOffset() + offset, last ? receive::finish : null);
  }

  private final class Send implements Operation {
    private final Channel channel;
    private MemorySegment data;
    private @Nullable Registration registration;
    private boolean done;

    Send(Channel channel, MemorySegment data) {
      this.channel = channel;
      this.data = data;
    }

    @Override
    public boolean isDone() {
      return done;
    }

    /** Returns the descriptor, or nothing if the data must be streamed. */
    byte[] register() {
      long bytes = data.byteSize();
      Optional<RemoteMemory> remote = channel.lane().transport().remoteMemory();
      if (remote.isEmpty()
          || channel.isToSelf()
          || bytes <= Messenger.EAGER_BYTES
          || registrations == MAX_REGISTRATIONS
          || bytes > MAX_REGISTERED_BYTES - registeredBytes) {
        return new byte[0];
      }
      try {
        MemorySegment fixed =
            Segments.isPermanent(data) ? data : Arena.ofAuto().allocate(bytes).copyFrom(data);
        registration = remote.get().register(fixed, false);
        data = fixed;
      } catch (UnavailableException | OutOfMemoryError streamInstead) {
        return new byte[0];
      }
      registrations++;
      registeredBytes += bytes;
      return registration.descriptor();
    }

    void finish() {
      if (registration != null) {
        if (!registration.deregister()) {
          Segments.leak(data);
        }
        registrations--;
        registeredBytes -= data.byteSize();
      }
      data = Segments.EMPTY;
      offersByPeer[channel.peer()]--;
      done = true;
    }
  }

  private final class Pull implements Lane.Chore {
    private final Arrival offer;
    private final Reception receive;
    private final RemoteQueue queue;
    private final Region region;
    private long queued;
    private long mark;
    private boolean done;

    Pull(Arrival offer, Reception receive, RemoteQueue queue, Region region) {
      this.offer = offer;
      this.receive = receive;
      this.queue = queue;
      this.region = region;
    }

    @Override
    public boolean advance() {
      long before = queued;
      while (queued < receive.accepted()) {
        long at = receive.landingOffset() + queued;
        long taken = queue.read(region, queued, receive.landing(), at, receive.accepted() - queued);
        if (taken == 0) {
          return queued > before;
        }
        queued += taken;
        mark = queue.mark();
      }
      queue.submit();
      if (queue.isComplete(mark)) {
        release(offer);
        receive.finish();
        done = true;
      }
      return queued > before || isDone();
    }

    @Override
    public boolean isDone() {
      return done;
    }
  }
}

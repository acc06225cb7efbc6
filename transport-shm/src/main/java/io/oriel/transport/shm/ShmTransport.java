package io.oriel.transport.shm;

import static java.util.Objects.requireNonNull;

import io.oriel.spi.Link;
import io.oriel.spi.Statistic;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's links in shared memory. Its file holds a {@link Doorbell} and a {@link Ring} for each
 * sender; a ring gets pages only when it is used. A poll looks at the rings of recent senders, and
 * the others knock, so its cost does not grow with the number of quiet peers.
 */
final class ShmTransport implements Transport {
  /** Up to this many rings stay watched however quiet they are. */
  static final int ALWAYS_WATCHED = 8;

  static final int POLLS_PER_SWEEP = 1024;

  private final TransportContext context;
  private final SharedFile file;
  private final SharedFile.Reference reference;
  private final Arena arena;
  private final MemorySegment memory;
  private final Doorbell doorbell;

  /** By rank; null for this rank and those out of reach. */
  private final @Nullable ShmLink[] links;

  /** The ranks of this host, in order. A sender's place here numbers its ring and its knock. */
  private int[] neighbours = {};

  private final ShmLink[] watched;
  private int watchedCount;
  private int polls;
  private final AtomicLong stalls = new AtomicLong();
  private volatile boolean woken;

  /** Guarded by this, which keeps a wake-up from touching memory that is being unmapped. */
  private boolean closed;

  @SuppressWarnings("MustBeClosedChecker") // The arena ends in close().
  private ShmTransport(TransportContext context, String host, SharedFile file) throws IOException {
    this.context = context;
    this.file = file;
    arena = Arena.ofShared();
    reference = file.reference(host);
    memory = file.map(0, reference.bytes(), arena);
    doorbell = new Doorbell(memory);
    links = new ShmLink[context.size()];
    watched = new ShmLink[context.size()];
  }

  static ShmTransport open(TransportContext context, String host) throws UnavailableException {
    SharedFile file = null;
    try {
      file = SharedFile.createSparse(ringOffset(context.size(), context.size()));
      return new ShmTransport(context, host, file);
    } catch (IOException e) {
      if (file != null) {
        file.close();
      }
      throw new UnavailableException(
          "cannot make shared memory (" + e.getMessage() + "); lift that limit, or use tcp", e);
    }
  }

  @Override
  public byte[] address() {
    return reference.encode();
  }

  /** Maps every neighbour now, so that a link can never fail later. */
  @Override
  public void start(List<byte[]> addresses) throws UnavailableException {
    List<SharedFile.Reference> files =
        addresses.stream().map(SharedFile.Reference::decode).toList();
    neighbours =
        IntStream.range(0, files.size())
            .filter(rank -> files.get(rank).host().equals(reference.host()))
            .toArray();
    int own = Arrays.binarySearch(neighbours, context.rank());
    for (int place = 0; place < neighbours.length; place++) {
      int peer = neighbours[place];
      if (place != own) {
        links[peer] = connect(peer, files.get(peer), place, own);
      }
    }
  }

  @Override
  public boolean reaches(int peer) {
    return peer == context.rank() || links[peer] != null;
  }

  @Override
  public Link link(int peer) {
    return requireNonNull(links[peer], "the peer is on another host");
  }

  @Override
  public boolean poll(IntConsumer readable) {
    answerKnocks();
    for (int i = 0; i < watchedCount; i++) {
      ShmLink link = watched[i];
      if (link.reader.hasBytes()) {
        link.heardSinceSweep = true;
        readable.accept(link.peer);
      }
    }
    if (watchedCount > ALWAYS_WATCHED && ++polls >= POLLS_PER_SWEEP) {
      polls = 0;
      unwatchQuietRings();
    }
    return false;
  }

  @Override
  public boolean arm() {
    doorbell.arm();
    answerKnocks();
    boolean work = false;
    for (int i = 0; i < watchedCount; i++) {
      work |= watched[i].reader.hasBytes();
    }
    for (int peer : neighbours) {
      ShmLink link = links[peer];
      work |= link != null && link.writer.endWaitIfRoom();
    }
    if (work) {
      doorbell.disarm();
    }
    return !work;
  }

  @Override
  public void await() {
    if (!woken) {
      doorbell.sleep();
    }
    doorbell.disarm();
    woken = false;
  }

  @Override
  public synchronized void wakeup() {
    woken = true;
    if (!closed) {
      doorbell.ring();
    }
  }

  @Override
  public List<Statistic> statistics() {
    return List.of(
        new Statistic(
            "transport.stalls",
            "Times that a transport had no room for more work",
            Map.of("transport", "shm"),
            true,
            stalls::get));
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      file.close();
      arena.close();
    }
  }

  int watchedRings() {
    return watchedCount;
  }

  private static long ringOffset(int ranks, int place) {
    return Doorbell.bytes(ranks) + place * Ring.BYTES;
  }

  private ShmLink connect(int peer, SharedFile.Reference theirs, int place, int own)
      throws UnavailableException {
    int ranks = context.size();
    try (SharedFile peerFile = SharedFile.open(theirs)) {
      Doorbell bell = new Doorbell(peerFile.map(0, Doorbell.bytes(ranks), arena));
      return new ShmLink(
          peer,
          new RingReader(memory.asSlice(ringOffset(ranks, place), Ring.BYTES), bell),
          new RingWriter(peerFile.map(ringOffset(ranks, own), Ring.BYTES, arena), bell, own));
    } catch (IOException e) {
      throw new UnavailableException(
          "cannot map rank %d's memory at %s (%s); ranks need access to each other's /proc entries"
              .formatted(peer, theirs.path(), e.getMessage()),
          e);
    }
  }

  private void answerKnocks() {
    for (int word = 0; word < Doorbell.words(neighbours.length); word++) {
      for (long knocks = doorbell.takeKnocks(word); knocks != 0; knocks &= knocks - 1) {
        int place = word * Long.SIZE + Long.numberOfTrailingZeros(knocks);
        ShmLink link = requireNonNull(links[neighbours[place]]);
        if (!link.isWatched) {
          link.setWatched(true);
          watched[watchedCount++] = link;
        }
      }
    }
  }

  private void unwatchQuietRings() {
    for (int i = watchedCount - 1; i >= 0; i--) {
      ShmLink link = watched[i];
      if (!link.heardSinceSweep) {
        link.setWatched(false);
        if (link.reader.hasBytes()) {
          link.setWatched(true);
        } else {
          watched[i] = watched[--watchedCount];
        }
      }
      link.heardSinceSweep = false;
    }
  }

  private final class ShmLink implements Link {
    final int peer;
    final RingReader reader;
    final RingWriter writer;
    boolean isWatched;
    boolean heardSinceSweep;

    ShmLink(int peer, RingReader reader, RingWriter writer) {
      this.peer = peer;
      this.reader = reader;
      this.writer = writer;
    }

    void setWatched(boolean now) {
      isWatched = now;
      reader.setWatched(now);
    }

    @Override
    public int write(
        MemorySegment head,
        long headOffset,
        int headLength,
        MemorySegment body,
        long bodyOffset,
        int bodyLength) {
      boolean wasWaiting = writer.isWaiting();
      int taken = writer.write(head, headOffset, headLength, body, bodyOffset, bodyLength);
      if (writer.isWaiting() && !wasWaiting) {
        stalls.incrementAndGet();
      }
      return taken;
    }

    @Override
    public int read(MemorySegment destination, long offset, int length) {
      return reader.read(destination, offset, length);
    }
  }
}

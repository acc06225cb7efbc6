package io.oriel.engine.message;

import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.Messaging;
import io.oriel.OrielException;
import io.oriel.Status;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.Inquiry;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Routes;
import io.oriel.engine.wire.Wait;
import io.oriel.spi.Call;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One mailbox of a group, with the way to its twins on the other ranks. Without the lock. */
public final class Endpoint {
  private final Messenger messenger;
  private final Progress progress;
  private final Routes routes;
  private final Group group;
  private final int rank;
  private final int[] contexts;
  private final boolean collective;
  private final Lane[] lanes;

  /** Under the lock: a receive that no thread is using. */
  private @Nullable Reception spare;

  /** The contexts are each rank's id for this one. The result carries the user's messages. */
  public Endpoint(
      Messenger messenger,
      Progress progress,
      Routes routes,
      Group group,
      int rank,
      int[] contexts) {
    this(messenger, progress, routes, group, rank, contexts, false);
  }

  private Endpoint(
      Messenger messenger,
      Progress progress,
      Routes routes,
      Group group,
      int rank,
      int[] contexts,
      boolean collective) {
    this.messenger = messenger;
    this.progress = progress;
    this.routes = routes;
    this.group = group;
    this.rank = rank;
    this.contexts = contexts;
    this.collective = collective;
    this.lanes = routes.to(group);
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return group.size();
  }

  public Group group() {
    return group;
  }

  public int context() {
    return contexts[rank];
  }

  Endpoint forCollectives() {
    return new Endpoint(messenger, progress, routes, group, rank, contexts, true);
  }

  /** Notes the collective that this rank is entering. */
  Step begin(Call call, int root) {
    progress.enter();
    try {
      return mailbox().begin(call, root);
    } finally {
      progress.exit();
    }
  }

  Lane[] lanes() {
    return lanes;
  }

  void send(int destination, int tag, MemorySegment data) {
    send(destination, tag, data, 0, data.byteSize());
  }

  void send(int destination, int tag, MemorySegment data, long offset, long bytes) {
    progress.enter();
    try {
      await(start(destination, rank, tag, data, offset, bytes, true), "a receive", destination);
    } finally {
      progress.exit();
    }
  }

  Operation isend(int destination, int tag, MemorySegment data) {
    progress.enter();
    try {
      return start(destination, rank, tag, data, 0, data.byteSize(), false);
    } finally {
      progress.exit();
    }
  }

  /** Posts the receive, or gives it a message that a probe took. */
  void receive(Reception receive, @Nullable Arrival probed, boolean wait) {
    progress.enter();
    try {
      post(receive, probed);
      if (wait) {
        await(receive, "a message", receive.source);
      }
    } finally {
      progress.exit();
    }
  }

  /** Waits for a message, and stores as much as fits. It allocates nothing if it comes first. */
  Status receive(int source, int tag, MemorySegment memory, long offset, long bytes) {
    progress.enter();
    try {
      Reception receive = spare != null ? spare : new Reception(source, tag, null, true);
      spare = null;
      receive.renew(source, tag, memory, offset, bytes);
      post(receive, null);
      waitFor("a message", source).until(receive);
      receive.clear();
      spare = receive;
      return receive.status();
    } finally {
      progress.exit();
    }
  }

  void exchange(int destination, int tag, MemorySegment data, Reception receive) {
    progress.enter();
    try {
      post(receive, null);
      await(
          start(destination, rank, tag, data, 0, data.byteSize(), true), "a receive", destination);
      await(receive, "a message", receive.source);
    } finally {
      progress.exit();
    }
  }

  /**
   * Trades notes outside the sequence of collectives. Their senders count from {@link #size}, so no
   * collective's receive, which always names a rank, can match them.
   */
  MemorySegment exchangeAside(int destination, int tag, MemorySegment data, int source) {
    Reception receive = new Reception(size() + source, tag, null, true);
    progress.enter();
    try {
      post(receive, null);
      awaitAside(
          start(destination, size() + rank, tag, data, 0, data.byteSize(), true), destination);
      awaitAside(receive, source);
    } finally {
      progress.exit();
    }
    receive.collect();
    return receive.landing();
  }

  @Nullable Arrival probe(int source, int tag, boolean wait, boolean take) {
    progress.enter();
    try {
      Mailbox mailbox = mailbox();
      if (wait) {
        waitFor("a message", source).until(() -> mailbox.find(source, tag) != null);
      } else if (mailbox.find(source, tag) == null) {
        progress.drive(lanes);
      }
      Arrival arrival = mailbox.find(source, tag);
      if (arrival != null && take) {
        mailbox.remove(arrival);
      }
      return arrival;
    } finally {
      progress.exit();
    }
  }

  private Operation start(
      int destination,
      int sender,
      int tag,
      MemorySegment data,
      long offset,
      long bytes,
      boolean blocking) {
    int peer = group.worldRank(destination);
    int mailbox = Messenger.mailboxId(contexts[destination], collective);
    Channel channel = routes.to(peer).channel(peer);
    return messenger.send(channel, mailbox, sender, tag, data, offset, bytes, blocking);
  }

  private void post(Reception receive, @Nullable Arrival probed) {
    Arrival arrival = probed;
    if (arrival == null) {
      Mailbox mailbox = mailbox();
      arrival = mailbox.find(receive.source, receive.tag);
      if (arrival == null) {
        mailbox.post(receive);
        return;
      }
      mailbox.remove(arrival);
    }
    messenger.deliver(arrival, receive);
    arrival.channel.push();
  }

  private void await(Operation operation, String what, int peer) {
    if (!operation.isDone()) {
      waitFor(what, peer).until(operation::isDone);
    }
  }

  private void awaitAside(Operation operation, int peer) {
    progress
        .waitFor(lanes, Call.CREATE_GROUP.methodName(), "", group.worldRank(peer))
        .until(operation::isDone);
  }

  private Wait waitFor(String what, int peer) {
    int worldRank = peer == Messaging.ANY_SOURCE ? Wait.ANY_PEER : group.worldRank(peer);
    if (!collective) {
      return progress.waitFor(lanes, what, "", worldRank);
    }
    Inquiry inquiry = new StepInquiry(mailbox().step());
    return progress.waitFor(lanes, inquiry.call(), "", worldRank).inquiring(inquiry);
  }

  private Mailbox mailbox() {
    Mailbox mailbox = messenger.mailbox(Messenger.mailboxId(contexts[rank], collective));
    if (mailbox == null || mailbox.isClosed()) {
      throw new OrielException(ErrorClass.COMM, "it has been freed");
    }
    return mailbox;
  }

  /** Two ranks in different collectives may both be waiting, with no message to show it. */
  private final class StepInquiry implements Inquiry {
    private final Step step;

    StepInquiry(Step step) {
      this.step = step;
    }

    @Override
    public String call() {
      return step.call().methodName();
    }

    @Override
    public Object key() {
      return step;
    }

    @Override
    public void ask(int worldRank, int detail) {
      int id = Messenger.mailboxId(contexts[group.rankOfWorldRank(worldRank)], true);
      int kind = FrameType.IN_COLLECTIVE.with(detail);
      routes
          .to(worldRank)
          .channel(worldRank)
          .post(kind, id, rank, step.sequence(), step.tag(), Segments.EMPTY, 0, 0, null);
    }
  }
}

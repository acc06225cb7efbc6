package io.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCReqNotify;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A rank's completion queues, which share one channel. Each queue pair reserves its worst case in
 * one of them, and another is added when that is used up, so none can overflow.
 */
final class Completions implements AutoCloseable {
  private static final int BATCH = 32;
  private static final int FIRST_QUEUE_CONNECTIONS = 16;
  private static final long RECEIVE = 1L << 31;

  private final IbvContext context;
  private final Limits limits;
  private final IbvCompChannel channel;
  private final IbvWC[] batch = Stream.generate(IbvWC::new).limit(BATCH).toArray(IbvWC[]::new);
  private final List<Queue> queues = new ArrayList<>();
  private final List<Connection> connections = new ArrayList<>();
  private int vacancies;

  private record Queue(IbvCQ cq, SVCPollCq poll, SVCReqNotify notification) {}

  /** A queue pair's place. The id of each of its requests is the tag plus a slot number. */
  record Reservation(IbvCQ cq, long sendTag, long receiveTag) {}

  Completions(IbvContext context, Limits limits) throws IOException {
    this.context = context;
    this.limits = limits;
    channel = context.createCompChannel();
  }

  IbvCompChannel channel() {
    return channel;
  }

  /** Places are never reused, since a closed queue pair's completions may still be queued. */
  Reservation reserve(Connection connection) throws IOException {
    if (vacancies == 0) {
      int each = limits.completionsPerConnection();
      int places =
          Math.min(
              Math.max(FIRST_QUEUE_CONNECTIONS, connections.size()), limits.completions() / each);
      IbvCQ cq = context.createCQ(channel, places * each, 0);
      queues.add(new Queue(cq, cq.poll(batch, BATCH), cq.reqNotification(false)));
      vacancies = places;
    }
    vacancies--;
    long tag = (long) connections.size() << Integer.SIZE;
    connections.add(connection);
    return new Reservation(queues.getLast().cq(), tag, tag | RECEIVE);
  }

  /** Hands every completion to its connection, and returns whether there was any. */
  boolean drain() throws IOException {
    boolean any = false;
    for (int q = 0; q < queues.size(); q++) {
      int count;
      do {
        count = queues.get(q).poll().execute().getPolls();
        for (int i = 0; i < count; i++) {
          long id = batch[i].getWr_id();
          connections
              .get((int) (id >>> Integer.SIZE))
              .complete(batch[i], (id & RECEIVE) != 0, (int) (id & (RECEIVE - 1)));
        }
        any |= count > 0;
      } while (count == BATCH);
    }
    return any;
  }

  /** Makes the next completion, but none already queued, an event on the channel. */
  void requestEvent() throws IOException {
    for (int q = 0; q < queues.size(); q++) {
      queues.get(q).notification().execute();
    }
  }

  @Override
  public void close() {
    queues.forEach(queue -> ForeignProvider.VERBS.destroyCQ(queue.cq()));
    ForeignProvider.VERBS.destroyCompChannel(channel);
  }
}

package io.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import io.oriel.transport.rdma.verbs.ForeignProvider;
import io.oriel.transport.rdma.verbs.Sleeper;
import java.io.IOException;
import java.util.Deque;

/** One rank's share of an RDMA device: all that its connections have in common. */
final class Adapter {
  final Counters counters = new Counters();
  final RdmaEventChannel events;
  final RdmaCmId listener;
  final Limits limits;
  final long memlockLimit;
  final IbvPd pd;
  final Registry registry;
  final Registry.Buffer staging;
  final StagingPool pool;
  final Completions completions;
  final Sleeper sleeper;

  /** Whether the device returns an atomic's old value with its bytes reversed. */
  boolean reversesAtomicReplies;

  /** Pushes the undoing of each step, so that a failure part-way leaks nothing. */
  Adapter(TransportContext job, Limits wanted, Deque<Runnable> undo)
      throws IOException, UnavailableException {
    memlockLimit = ForeignProvider.memlockLimit();
    RdmaEventChannel channel = RdmaEventChannel.createEventChannel();
    undo.push(() -> ForeignProvider.CM.destroyEventChannel(channel));
    events = channel;

    Ports.Bound port = Ports.bind(events, job, wanted);
    undo.push(() -> ForeignProvider.CM.destroyCmId(port.id()));
    listener = port.id();
    limits = port.limits();

    IbvPd domain = port.context().allocPd();
    undo.push(() -> ForeignProvider.VERBS.deallocPd(domain));
    pd = domain;

    registry = new Registry(pd, limits, memlockLimit, counters);
    undo.push(registry::close);
    staging = registry.buffer(StagingPool.BYTES);
    pool = new StagingPool(limits.regionBytes());

    completions = new Completions(port.context(), limits);
    undo.push(completions::close);
    sleeper = new Sleeper(completions.channel(), events);
    undo.push(sleeper::close);
  }
}

package io.oriel.engine.message;

import io.oriel.Buffer;
import io.oriel.ErrorClass;
import io.oriel.Message;
import io.oriel.Messaging;
import io.oriel.OrielException;
import io.oriel.Request;
import io.oriel.Status;
import io.oriel.engine.call.Calls;
import io.oriel.engine.call.EngineRequest;
import io.oriel.engine.call.Futures;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.wire.Progress;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A communicator's two-sided calls: their checks, and their way to its endpoint. */
public abstract class PointToPoint implements Messaging {
  protected final Endpoint endpoint;
  protected final Calls calls;

  private final Progress progress;
  private final Futures futures;

  private volatile boolean freed;

  protected PointToPoint(Endpoint endpoint, Calls calls, Progress progress, Futures futures) {
    this.endpoint = endpoint;
    this.calls = calls;
    this.progress = progress;
    this.futures = futures;
  }

  @Override
  public final void send(int destination, int tag, MemorySegment data) {
    send(destination, tag, data, 0, data.byteSize());
  }

  @Override
  public final void send(int destination, int tag, MemorySegment data, long offset, long bytes) {
    long started = calls.enter(Call.SEND);
    try {
      checkSend(destination, tag, data);
      Segments.checkPart(data, offset, bytes);
      endpoint.send(destination, tag, data, offset, bytes);
    } catch (OrielException e) {
      throw calls.failed(Call.SEND, e);
    }
    calls.leave(Call.SEND, destination, bytes, started);
  }

  @Override
  public final void send(int destination, int tag, Buffer data) {
    calls.run(
        Call.SEND,
        destination,
        data.bytes(),
        () -> endpoint.send(destination, tag, packed(destination, tag, data)));
  }

  @Override
  public final Request isend(int destination, int tag, Buffer data) {
    return calls.get(
        Call.ISEND,
        destination,
        data.bytes(),
        () -> {
          Operation send = endpoint.isend(destination, tag, packed(destination, tag, data));
          return new EngineRequest(send, endpoint.lanes(), calls, futures);
        });
  }

  @Override
  public final Status recv(int source, int tag, MemorySegment buffer) {
    return recv(source, tag, buffer, 0, buffer.byteSize());
  }

  @Override
  public final Status recv(int source, int tag, MemorySegment buffer, long offset, long bytes) {
    long started = calls.enter(Call.RECV);
    Status status;
    try {
      checkPattern(source, tag);
      Segments.checkWritable(buffer);
      Segments.checkPart(buffer, offset, bytes);
      status = endpoint.receive(source, tag, buffer, offset, bytes);
      Reception.checkFits(status, bytes);
    } catch (OrielException e) {
      throw calls.failed(Call.RECV, e);
    }
    calls.leave(Call.RECV, status.source(), status.bytes(), started);
    return status;
  }

  @Override
  public final Status recv(int source, int tag, Buffer buffer) {
    // An empty selection may have any offset.
    if (buffer.bytes() > 0 && Packing.isPacked(buffer)) {
      return recv(source, tag, buffer.memory(), buffer.offset(), buffer.bytes());
    }
    return received(
        Call.RECV,
        () -> {
          Reception receive = checked(source, tag, buffer, true);
          endpoint.receive(receive, null, true);
          return receive;
        });
  }

  @Override
  public final Request.Receive irecv(int source, int tag, Buffer buffer) {
    return calls.get(
        Call.IRECV, source, 0, () -> request(checked(source, tag, buffer, false), null));
  }

  @Override
  public final Status sendRecv(
      int destination, int sendTag, Buffer data, int source, int receiveTag, Buffer buffer) {
    return calls.get(
        Call.SEND_RECV,
        destination,
        data.bytes(),
        () -> {
          MemorySegment packed = packed(destination, sendTag, data);
          Reception receive = checked(source, receiveTag, buffer, true);
          endpoint.exchange(destination, sendTag, packed, receive);
          receive.collect();
          return receive.status();
        });
  }

  @Override
  public final Status probe(int source, int tag) {
    return probe(Call.PROBE, source, tag).orElseThrow().status;
  }

  @Override
  public final Optional<Status> iprobe(int source, int tag) {
    return probe(Call.IPROBE, source, tag).map(arrival -> arrival.status);
  }

  @Override
  public final Message mprobe(int source, int tag) {
    return new Matched(endpoint, probe(Call.MPROBE, source, tag).orElseThrow());
  }

  @Override
  public final Optional<Message> improbe(int source, int tag) {
    return probe(Call.IMPROBE, source, tag).map(arrival -> new Matched(endpoint, arrival));
  }

  @Override
  public final Status mrecv(Message message, Buffer buffer) {
    return received(
        Call.MRECV,
        () -> {
          Reception receive = checked(ANY_SOURCE, ANY_TAG, buffer, true);
          endpoint.receive(receive, spend(message), true);
          return receive;
        });
  }

  @Override
  public final Request.Receive imrecv(Message message, Buffer buffer) {
    return calls.get(
        Call.IMRECV, () -> request(checked(ANY_SOURCE, ANY_TAG, buffer, false), spend(message)));
  }

  protected final void checkUsable() {
    progress.job().checkRunning();
    if (freed) {
      throw new OrielException(ErrorClass.COMM, "it has been freed");
    }
  }

  protected final void markFreed() {
    freed = true;
  }

  protected final void checkRank(ErrorClass errorClass, String role, int rank) {
    if (rank < 0 || rank >= endpoint.size()) {
      throw new OrielException(
          errorClass,
          "the %s is rank %d, but the ranks are 0 to %d"
              .formatted(role, rank, endpoint.size() - 1));
    }
  }

  private Status received(Call call, Supplier<Reception> receiver) {
    long started = calls.enter(call);
    Status status;
    try {
      Reception receive = receiver.get();
      receive.collect();
      status = receive.status();
    } catch (OrielException e) {
      throw calls.failed(call, e);
    }
    calls.leave(call, status.source(), status.bytes(), started);
    return status;
  }

  private Optional<Arrival> probe(Call call, int source, int tag) {
    long started = calls.enter(call);
    Arrival arrival;
    try {
      checkPattern(source, tag);
      boolean wait = call == Call.PROBE || call == Call.MPROBE;
      boolean take = call == Call.MPROBE || call == Call.IMPROBE;
      arrival = endpoint.probe(source, tag, wait, take);
    } catch (OrielException e) {
      throw calls.failed(call, e);
    }
    if (arrival == null) {
      calls.leave(call, CallObserver.NO_PEER, 0, started);
      progress.policy().missed();
    } else {
      calls.leave(call, arrival.status.source(), arrival.status.bytes(), started);
    }
    return Optional.ofNullable(arrival);
  }

  private Request.Receive request(Reception receive, @Nullable Arrival probed) {
    endpoint.receive(receive, probed, false);
    return new ReceiveRequest(receive);
  }

  private Arrival spend(Message message) {
    if (!(message instanceof Matched matched) || !matched.endpoint.equals(endpoint)) {
      throw new OrielException(
          ErrorClass.REQUEST, "the message was probed on another communicator");
    }
    if (matched.spent.getAndSet(true)) {
      throw new OrielException(ErrorClass.REQUEST, "the message has been received already");
    }
    return matched.arrival;
  }

  private MemorySegment packed(int destination, int tag, Buffer data) {
    checkSend(destination, tag, data.memory());
    return Packing.packed(data);
  }

  private Reception checked(int source, int tag, Buffer buffer, boolean blocking) {
    checkPattern(source, tag);
    Segments.checkWritable(buffer.memory());
    return new Reception(source, tag, buffer, blocking);
  }

  private void checkSend(int destination, int tag, MemorySegment data) {
    checkUsable();
    checkRank(ErrorClass.RANK, "destination", destination);
    checkTag(tag);
    Segments.checkReadable(data);
  }

  private void checkPattern(int source, int tag) {
    checkUsable();
    if (source != ANY_SOURCE) {
      checkRank(ErrorClass.RANK, "source", source);
    }
    if (tag != ANY_TAG) {
      checkTag(tag);
    }
  }

  protected static void checkTag(int tag) {
    if (tag < 0) {
      throw new OrielException(ErrorClass.TAG, "the tag is " + tag + ", below 0");
    }
  }

  private record Matched(Endpoint endpoint, Arrival arrival, AtomicBoolean spent)
      implements Message {
    Matched(Endpoint endpoint, Arrival arrival) {
      this(endpoint, arrival, new AtomicBoolean());
    }

    @Override
    public Status status() {
      return arrival.status;
    }
  }

  private final class ReceiveRequest extends EngineRequest implements Request.Receive {
    private final Reception receive;

    ReceiveRequest(Reception receive) {
      super(receive, endpoint.lanes(), calls, futures);
      this.receive = receive;
    }

    @Override
    public Status status() {
      await();
      return receive.status();
    }
  }
}

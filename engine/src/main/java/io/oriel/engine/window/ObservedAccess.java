package io.oriel.engine.window;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Request;
import io.oriel.engine.call.Calls;
import io.oriel.engine.call.EngineRequest;
import io.oriel.engine.call.Futures;
import io.oriel.engine.call.Operation;
import io.oriel.engine.wire.Lane;
import io.oriel.spi.Call;
import java.lang.foreign.MemorySegment;

/** Each one-sided operation on its way through the observers. Plain forms allocate nothing. */
abstract class ObservedAccess extends ScalarAccess {
  final Calls calls;

  private final Transfers transfers;
  private final Lane[] lanes;
  private final Futures futures;

  ObservedAccess(Calls calls, Transfers transfers, Lane lane, Futures futures) {
    this.calls = calls;
    this.transfers = transfers;
    this.lanes = lane.alone();
    this.futures = futures;
  }

  @Override
  public final void put(int target, long offset, MemorySegment source) {
    put(target, offset, source, 0, source.byteSize());
  }

  @Override
  public final void put(
      int target, long offset, MemorySegment source, long sourceOffset, long bytes) {
    long started = calls.enterOperation(Call.PUT);
    try {
      transfers.put(target, offset, source, sourceOffset, bytes, false);
    } catch (OrielException e) {
      throw calls.failed(Call.PUT, e);
    }
    calls.leave(Call.PUT, target, bytes, started);
  }

  @Override
  public final void put(int target, long offset, long count, Datatype type, Buffer source) {
    calls.run(
        Call.PUT,
        target,
        source.bytes(),
        () -> transfers.put(target, offset, count, type, source, false));
  }

  @Override
  public final void get(int target, long offset, MemorySegment result) {
    get(target, offset, result, 0, result.byteSize());
  }

  @Override
  public final void get(
      int target, long offset, MemorySegment result, long resultOffset, long bytes) {
    long started = calls.enterOperation(Call.GET);
    try {
      transfers.get(target, offset, result, resultOffset, bytes, false);
    } catch (OrielException e) {
      throw calls.failed(Call.GET, e);
    }
    calls.leave(Call.GET, target, bytes, started);
  }

  @Override
  public final void get(int target, long offset, long count, Datatype type, Buffer result) {
    calls.run(
        Call.GET,
        target,
        result.bytes(),
        () -> transfers.get(target, offset, count, type, result, false));
  }

  @Override
  public final void accumulate(
      int target, long offset, Op op, Datatype type, MemorySegment source) {
    accumulate(target, offset, op, type, source, 0, source.byteSize());
  }

  @Override
  public final void accumulate(
      int target,
      long offset,
      Op op,
      Datatype type,
      MemorySegment source,
      long sourceOffset,
      long bytes) {
    long started = calls.enterOperation(Call.ACCUMULATE);
    try {
      transfers.accumulate(target, offset, op, type, source, sourceOffset, null, 0, bytes, false);
    } catch (OrielException e) {
      throw calls.failed(Call.ACCUMULATE, e);
    }
    calls.leave(Call.ACCUMULATE, target, bytes, started);
  }

  @Override
  public final void accumulate(
      int target, long offset, Op op, long count, Datatype type, Buffer source) {
    calls.run(
        Call.ACCUMULATE,
        target,
        source.bytes(),
        () -> transfers.accumulate(target, offset, op, count, type, source, null, false));
  }

  @Override
  public final void getAccumulate(
      int target, long offset, Op op, Datatype type, MemorySegment source, MemorySegment result) {
    long started = calls.enterOperation(Call.GET_ACCUMULATE);
    try {
      transfers.getAccumulate(target, offset, op, type, source, result, false);
    } catch (OrielException e) {
      throw calls.failed(Call.GET_ACCUMULATE, e);
    }
    calls.leave(Call.GET_ACCUMULATE, target, result.byteSize(), started);
  }

  @Override
  public final void getAccumulate(
      int target,
      long offset,
      Op op,
      Datatype type,
      MemorySegment source,
      long sourceOffset,
      MemorySegment result,
      long resultOffset,
      long bytes) {
    long started = calls.enterOperation(Call.GET_ACCUMULATE);
    try {
      transfers.accumulate(
          target, offset, op, type, source, sourceOffset, result, resultOffset, bytes, false);
    } catch (OrielException e) {
      throw calls.failed(Call.GET_ACCUMULATE, e);
    }
    calls.leave(Call.GET_ACCUMULATE, target, bytes, started);
  }

  @Override
  public final void getAccumulate(
      int target, long offset, Op op, long count, Datatype type, Buffer source, Buffer result) {
    calls.run(
        Call.GET_ACCUMULATE,
        target,
        result.bytes(),
        () -> transfers.accumulate(target, offset, op, count, type, source, result, false));
  }

  @Override
  final long fetch(int target, long offset, Op op, Element element, long operand) {
    long started = calls.enterOperation(Call.FETCH_AND_OP);
    long old;
    try {
      old = transfers.fetchAndOp(target, offset, op, element, operand);
    } catch (OrielException e) {
      throw calls.failed(Call.FETCH_AND_OP, e);
    }
    calls.leave(Call.FETCH_AND_OP, target, element.bytes(), started);
    return old;
  }

  @Override
  final long swap(int target, long offset, Element element, long expected, long replacement) {
    long started = calls.enterOperation(Call.COMPARE_AND_SWAP);
    long old;
    try {
      old = transfers.compareAndSwap(target, offset, element, expected, replacement);
    } catch (OrielException e) {
      throw calls.failed(Call.COMPARE_AND_SWAP, e);
    }
    calls.leave(Call.COMPARE_AND_SWAP, target, element.bytes(), started);
    return old;
  }

  @Override
  public final Request rput(int target, long offset, MemorySegment source) {
    long bytes = source.byteSize();
    return sent(
        Call.RPUT, target, bytes, () -> transfers.put(target, offset, source, 0, bytes, true));
  }

  @Override
  public final Request rput(int target, long offset, long count, Datatype type, Buffer source) {
    return sent(
        Call.RPUT,
        target,
        source.bytes(),
        () -> transfers.put(target, offset, count, type, source, true));
  }

  @Override
  public final Request rget(int target, long offset, MemorySegment result) {
    long bytes = result.byteSize();
    return fetching(
        Call.RGET, target, bytes, () -> transfers.get(target, offset, result, 0, bytes, true));
  }

  @Override
  public final Request rget(int target, long offset, long count, Datatype type, Buffer result) {
    return fetching(
        Call.RGET,
        target,
        result.bytes(),
        () -> transfers.get(target, offset, count, type, result, true));
  }

  @Override
  public final Request raccumulate(
      int target, long offset, Op op, Datatype type, MemorySegment source) {
    long bytes = source.byteSize();
    return sent(
        Call.RACCUMULATE,
        target,
        bytes,
        () -> transfers.accumulate(target, offset, op, type, source, 0, null, 0, bytes, true));
  }

  @Override
  public final Request raccumulate(
      int target, long offset, Op op, long count, Datatype type, Buffer source) {
    return sent(
        Call.RACCUMULATE,
        target,
        source.bytes(),
        () -> transfers.accumulate(target, offset, op, count, type, source, null, true));
  }

  @Override
  public final Request rgetAccumulate(
      int target, long offset, Op op, Datatype type, MemorySegment source, MemorySegment result) {
    return fetching(
        Call.RGET_ACCUMULATE,
        target,
        result.byteSize(),
        () -> transfers.getAccumulate(target, offset, op, type, source, result, true));
  }

  @Override
  public final Request rgetAccumulate(
      int target, long offset, Op op, long count, Datatype type, Buffer source, Buffer result) {
    return fetching(
        Call.RGET_ACCUMULATE,
        target,
        result.bytes(),
        () -> transfers.accumulate(target, offset, op, count, type, source, result, true));
  }

  /** An operation without a result is complete locally as soon as it is issued. */
  private Request sent(Call call, int target, long bytes, Runnable issue) {
    calls.run(call, target, bytes, issue);
    return new EngineRequest(Operation.DONE, lanes, calls, futures);
  }

  private Request fetching(Call call, int target, long bytes, Runnable issue) {
    return calls.get(
        call,
        target,
        bytes,
        () -> new EngineRequest(transfers.track(target, issue), lanes, calls, futures));
  }
}

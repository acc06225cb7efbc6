package io.oriel.engine;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.engine.call.Calls;
import io.oriel.engine.memory.Reductions;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.message.Collectives;
import io.oriel.engine.message.Endpoint;
import io.oriel.engine.message.PointToPoint;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import java.lang.foreign.MemorySegment;

/** A communicator's collectives: their checks, and their way through the observers. */
abstract class CollectiveCalls extends PointToPoint implements Communicator {
  private static final int NO_ROOT = CallObserver.NO_PEER;

  final Collectives collectives;

  CollectiveCalls(Rank rank, Endpoint endpoint, Calls calls) {
    super(endpoint, calls, rank.progress(), rank.futures());
    this.collectives = new Collectives(endpoint, rank.progress().job());
  }

  @Override
  public final void barrier() {
    collective(Call.BARRIER, 0, collectives::barrier);
  }

  @Override
  public final void broadcast(int root, MemorySegment buffer) {
    rooted(
        Call.BROADCAST,
        root,
        buffer.byteSize(),
        () -> {
          if (root == rank()) {
            Segments.checkReadable(buffer);
          } else {
            Segments.checkWritable(buffer);
          }
          collectives.broadcast(Call.BROADCAST, root, buffer);
        });
  }

  @Override
  public final void reduce(
      int root, Op op, Datatype type, MemorySegment input, MemorySegment result) {
    rooted(
        Call.REDUCE,
        root,
        input.byteSize(),
        () -> {
          Element element = checkReduction(op, type, input);
          if (root == rank()) {
            checkResult(result, input.byteSize());
          }
          collectives.reduce(Call.REDUCE, root, op, element, input, result);
        });
  }

  @Override
  public final void allReduce(Op op, Datatype type, MemorySegment input, MemorySegment result) {
    collective(
        Call.ALL_REDUCE,
        input.byteSize(),
        () -> {
          Element element = checkReduction(op, type, input);
          checkResult(result, input.byteSize());
          collectives.reduce(Call.ALL_REDUCE, 0, op, element, input, result);
          collectives.broadcast(Call.ALL_REDUCE, 0, result);
        });
  }

  @Override
  public final void gather(int root, MemorySegment input, MemorySegment result) {
    rooted(
        Call.GATHER,
        root,
        input.byteSize(),
        () -> {
          Segments.checkReadable(input);
          if (root == rank()) {
            checkResult(result, size() * input.byteSize());
          }
          collectives.gather(root, input, result);
        });
  }

  @Override
  public final void allGather(MemorySegment input, MemorySegment result) {
    collective(
        Call.ALL_GATHER,
        input.byteSize(),
        () -> {
          Segments.checkReadable(input);
          checkResult(result, size() * input.byteSize());
          collectives.allGather(input, result);
        });
  }

  @Override
  public final void scatter(int root, MemorySegment input, MemorySegment result) {
    rooted(
        Call.SCATTER,
        root,
        result.byteSize(),
        () -> {
          Segments.checkWritable(result);
          if (root == rank()) {
            Segments.checkReadable(input);
            checkSize("input", input, size() * result.byteSize());
          }
          collectives.scatter(root, input, result);
        });
  }

  @Override
  public final void allToAll(MemorySegment input, MemorySegment result) {
    collective(
        Call.ALL_TO_ALL,
        input.byteSize(),
        () -> {
          Segments.checkReadable(input);
          checkMultiple(input, size(), "the " + size() + " ranks");
          checkResult(result, input.byteSize());
          collectives.allToAll(input, result);
        });
  }

  private void collective(Call call, long bytes, Runnable body) {
    calls.run(
        call,
        NO_ROOT,
        bytes,
        () -> {
          checkUsable();
          body.run();
        });
  }

  private void rooted(Call call, int root, long bytes, Runnable body) {
    calls.run(
        call,
        root,
        bytes,
        () -> {
          checkUsable();
          checkRank(ErrorClass.ROOT, "root", root);
          body.run();
        });
  }

  private static Element checkReduction(Op op, Datatype type, MemorySegment input) {
    if (op == Op.REPLACE || op == Op.NO_OP) {
      throw new OrielException(ErrorClass.OP, op + " is for one-sided calls only");
    }
    Element element = Reductions.elementFor(op, type);
    if (!type.map().isDense()) {
      throw new OrielException(ErrorClass.TYPE, type + " has gaps; pack the elements first");
    }
    Segments.checkReadable(input);
    checkMultiple(input, type.size(), "the " + type.size() + " bytes of " + type);
    return element;
  }

  private static void checkMultiple(MemorySegment input, long divisor, String what) {
    if (input.byteSize() % divisor != 0) {
      throw new OrielException(
          ErrorClass.COUNT,
          "the input's %d bytes do not divide by %s".formatted(input.byteSize(), what));
    }
  }

  private static void checkResult(MemorySegment result, long bytes) {
    Segments.checkWritable(result);
    checkSize("result", result, bytes);
  }

  private static void checkSize(String role, MemorySegment buffer, long bytes) {
    if (buffer.byteSize() != bytes) {
      throw new OrielException(
          ErrorClass.BUFFER,
          "the %s has %d bytes, but must have %d".formatted(role, buffer.byteSize(), bytes));
    }
  }
}

package io.oriel.engine.window;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.engine.call.Operation;
import io.oriel.engine.memory.BlockCursor;
import io.oriel.engine.memory.Packing;
import io.oriel.engine.memory.Reductions;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.rma.Component;
import io.oriel.engine.rma.Refusal;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Checks operations, arguments before epoch, and hands them to the component piece by piece. Any
 * thread. {@code lockedOnly} marks the request-based forms.
 */
final class Transfers {
  private final Gate gate;
  private final Bounds bounds;
  private final Epochs epochs;
  private final Component component;

  Transfers(Gate gate, Bounds bounds, Epochs epochs, Component component) {
    this.gate = gate;
    this.bounds = bounds;
    this.epochs = epochs;
    this.component = component;
  }

  void put(
      int target, long offset, MemorySegment source, long from, long bytes, boolean lockedOnly) {
    checkTarget(target);
    Segments.checkReadable(source);
    Segments.checkPart(source, from, bytes);
    long at = bounds.locate(target, offset, bytes);
    gate.enterForTransfer();
    try {
      admit(target, lockedOnly);
      if (bytes > 0) {
        component.put(target, at, source, from, bytes);
      }
    } finally {
      gate.exitTransfer();
    }
  }

  void get(int target, long offset, MemorySegment result, long to, long bytes, boolean lockedOnly) {
    checkTarget(target);
    Segments.checkWritable(result);
    Segments.checkPart(result, to, bytes);
    long at = bounds.locate(target, offset, bytes);
    gate.enterForTransfer();
    try {
      admit(target, lockedOnly);
      if (bytes > 0) {
        component.get(target, at, lend(result), lentOffset(result) + to, bytes);
        reclaim(target, result);
      }
    } finally {
      gate.exitTransfer();
    }
  }

  /** The local sides are packed. */
  void accumulate(
      int target,
      long offset,
      Op op,
      Datatype type,
      MemorySegment source,
      long from,
      @Nullable MemorySegment result,
      long to,
      long bytes,
      boolean lockedOnly) {
    checkTarget(target);
    Element element = checkAccumulate(op, type, source, result);
    if (op != Op.NO_OP) {
      Segments.checkPart(source, from, bytes);
    }
    if (result != null) {
      Segments.checkPart(result, to, bytes);
      if (op != Op.NO_OP) {
        Signatures.checkDisjoint(source, from, result, to, bytes);
      }
    }
    long count = Signatures.copies(bytes, type);
    long at =
        type.map().isDense()
            ? bounds.locate(target, offset, bytes)
            : bounds.locate(target, offset, count, type);
    gate.enterForTransfer();
    try {
      admit(target, lockedOnly);
      if (bytes == 0) {
        return;
      }
      if (type.map().isDense()) {
        accumulatePiece(target, at, op, element, source, from, result, to, bytes);
      } else {
        Buffer packedSource =
            op == Op.NO_OP ? null : new Buffer(source, from, bytes, Datatype.BYTE);
        Buffer packedResult = result == null ? null : new Buffer(result, to, bytes, Datatype.BYTE);
        accumulatePieces(target, at, op, element, count, type, packedSource, packedResult);
      }
      reclaim(target, result);
    } finally {
      gate.exitTransfer();
    }
  }

  /** The local sides are packed, and used whole. */
  void getAccumulate(
      int target,
      long offset,
      Op op,
      Datatype type,
      MemorySegment source,
      MemorySegment result,
      boolean lockedOnly) {
    if (op != Op.NO_OP && source.byteSize() != result.byteSize()) {
      // These errors come first, as in every other form.
      checkTarget(target);
      checkAccumulate(op, type, source, result);
      Signatures.checkSameBytes(source.byteSize(), "result", result.byteSize());
    }
    accumulate(target, offset, op, type, source, 0, result, 0, result.byteSize(), lockedOnly);
  }

  void put(int target, long offset, long count, Datatype type, Buffer source, boolean lockedOnly) {
    checkTarget(target);
    Segments.checkReadable(source.memory());
    Signatures.checkMatch(count, type, "source", source, false);
    long at = bounds.locate(target, offset, count, type);
    gate.enterForTransfer();
    try {
      admit(target, lockedOnly);
      if (source.bytes() > 0) {
        putPieces(target, new BlockCursor(at, count, type), source);
      }
    } finally {
      gate.exitTransfer();
    }
  }

  void get(int target, long offset, long count, Datatype type, Buffer result, boolean lockedOnly) {
    checkTarget(target);
    Segments.checkWritable(result.memory());
    Signatures.checkMatch(count, type, "result", result, false);
    long at = bounds.locate(target, offset, count, type);
    gate.enterForTransfer();
    try {
      admit(target, lockedOnly);
      if (result.bytes() > 0) {
        getPieces(target, new BlockCursor(at, count, type), result);
        reclaim(target, result.memory());
      }
    } finally {
      gate.exitTransfer();
    }
  }

  void accumulate(
      int target,
      long offset,
      Op op,
      long count,
      Datatype type,
      Buffer source,
      @Nullable Buffer result,
      boolean lockedOnly) {
    checkTarget(target);
    MemorySegment resultMemory = result == null ? null : result.memory();
    Element element = checkAccumulate(op, type, source.memory(), resultMemory);
    if (op != Op.NO_OP) {
      Signatures.checkMatch(count, type, "source", source, true);
    }
    if (result != null) {
      Signatures.checkMatch(count, type, "result", result, true);
      if (op != Op.NO_OP && Packing.isPacked(source) && Packing.isPacked(result)) {
        Signatures.checkDisjoint(
            source.memory(), source.offset(), result.memory(), result.offset(), result.bytes());
      }
    }
    long at = bounds.locate(target, offset, count, type);
    gate.enterForTransfer();
    try {
      admit(target, lockedOnly);
      if (count * type.size() > 0) {
        Buffer operands = op == Op.NO_OP ? null : source;
        accumulatePieces(target, at, op, element, count, type, operands, result);
        reclaim(target, resultMemory);
      }
    } finally {
      gate.exitTransfer();
    }
  }

  long fetchAndOp(int target, long offset, Op op, Element element, long operand) {
    checkTarget(target);
    Reductions.checkDefined(op, element);
    long at = bounds.locate(target, offset, element.bytes());
    gate.enterForTransfer();
    try {
      epochs.admit(target);
      return component.fetchAndOp(target, at, op, element, operand);
    } finally {
      gate.exitTransfer();
    }
  }

  long compareAndSwap(int target, long offset, Element element, long expected, long replacement) {
    checkTarget(target);
    long at = bounds.locate(target, offset, element.bytes());
    gate.enterForTransfer();
    try {
      epochs.admit(target);
      return component.compareAndSwap(target, at, element, expected, replacement);
    } finally {
      gate.exitTransfer();
    }
  }

  /** Issues a fetch, and follows it until it is complete locally. */
  Operation track(int target, Runnable issue) {
    Refusal refusal = Refusal.of(issue);
    gate.enterForTransfer();
    try {
      return new Tracked(component.track(target), refusal);
    } finally {
      gate.exitTransfer();
    }
  }

  private void putPieces(int target, BlockCursor there, Buffer source) {
    BlockCursor here = BlockCursor.over(source);
    for (long left = source.bytes(); left > 0; ) {
      long length = Math.min(here.length(), there.length());
      long pieces = Math.min(here.pieces(length), there.pieces(length));
      if (pieces == 1) {
        component.put(target, there.offset(), source.memory(), here.offset(), length);
      } else {
        component.putStrided(
            target,
            there.offset(),
            there.stride(length),
            source.memory(),
            here.offset(),
            here.stride(length),
            length,
            pieces);
      }
      here.advance(length, pieces);
      there.advance(length, pieces);
      left -= length * pieces;
    }
  }

  private void getPieces(int target, BlockCursor there, Buffer result) {
    BlockCursor here = BlockCursor.over(result);
    MemorySegment lent = lend(result.memory());
    long lentOffset = lentOffset(result.memory());
    for (long left = result.bytes(); left > 0; ) {
      long length = Math.min(here.length(), there.length());
      component.get(target, there.offset(), lent, lentOffset + here.offset(), length);
      here.advance(length, 1);
      there.advance(length, 1);
      left -= length;
    }
  }

  private void accumulatePieces(
      int target,
      long at,
      Op op,
      Element element,
      long count,
      Datatype type,
      @Nullable Buffer source,
      @Nullable Buffer result) {
    long bytes = count * type.size();
    BlockCursor there = new BlockCursor(at, count, type);
    BlockCursor from = cursor(source, bytes);
    BlockCursor to = cursor(result, bytes);
    MemorySegment operands = source == null ? Segments.EMPTY : source.memory();
    MemorySegment olds = result == null ? null : result.memory();
    for (long left = bytes; left > 0; ) {
      long length = Math.min(there.length(), Math.min(from.length(), to.length()));
      accumulatePiece(
          target, there.offset(), op, element, operands, from.offset(), olds, to.offset(), length);
      there.advance(length, 1);
      from.advance(length, 1);
      to.advance(length, 1);
      left -= length;
    }
  }

  private void accumulatePiece(
      int target,
      long at,
      Op op,
      Element element,
      MemorySegment source,
      long from,
      @Nullable MemorySegment result,
      long to,
      long bytes) {
    MemorySegment lent = result == null ? null : lend(result);
    long lentTo = result == null ? 0 : lentOffset(result) + to;
    component.accumulate(target, at, op, element, source, from, lent, lentTo, bytes);
  }

  /** A side that is absent never breaks a piece. */
  private static BlockCursor cursor(@Nullable Buffer side, long bytes) {
    return side == null ? new BlockCursor(0, bytes, Datatype.BYTE) : BlockCursor.over(side);
  }

  private static Element checkAccumulate(
      Op op, Datatype type, MemorySegment source, @Nullable MemorySegment result) {
    Element element = Reductions.elementFor(op, type);
    if (op != Op.NO_OP) {
      Segments.checkReadable(source);
    } else if (result == null) {
      throw new OrielException(ErrorClass.OP, "NO_OP only fetches; use getAccumulate");
    }
    if (result != null) {
      Segments.checkWritable(result);
    }
    return element;
  }

  private void checkTarget(int target) {
    gate.checkOpen();
    bounds.checkRank(target);
  }

  private void admit(int target, boolean lockedOnly) {
    if (lockedOnly) {
      epochs.checkLocked(target);
    }
    epochs.admit(target);
  }

  private MemorySegment lend(MemorySegment result) {
    return component.isImmediate() ? result : Segments.lend(result);
  }

  private long lentOffset(MemorySegment result) {
    return component.isImmediate() ? 0 : Segments.lentOffset(result);
  }

  /** A confined result was lent, so nothing may be outstanding when the call returns. */
  private void reclaim(int target, @Nullable MemorySegment result) {
    if (result != null && !component.isImmediate() && Segments.isConfined(result)) {
      component.flushLocal(target);
    }
  }
}

package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_PROC_NULL;

import io.oriel.Buffer;
import io.oriel.Datatype;
import io.oriel.Op;
import io.oriel.Request;
import java.util.Objects;

/**
 * Put, get and the accumulates. Where all sides are dense and equal, a call allocates nothing. As
 * in a receive, the side that is written may have room for more than it is given.
 */
final class Access {
  private Access() {}

  static void put(
      long origin,
      long count,
      MpiType type,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      MpiWindow win) {
    if (rank == MPI_PROC_NULL) {
      return;
    }
    long bytes = type.denseBytes(count);
    if (bytes >= 0 && bytes <= targetType.denseBytes(targetCount)) {
      win.window.put(rank, offset, Native.MEMORY, Native.checked(origin, bytes), bytes);
    } else {
      Buffer source = type.at(origin, count);
      long filled = filled(targetCount, targetType, source.bytes());
      win.window.put(rank, offset, filled, targetType.committed(), source);
    }
  }

  static void get(
      long origin,
      long count,
      MpiType type,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      MpiWindow win) {
    if (rank == MPI_PROC_NULL) {
      return;
    }
    long bytes = targetType.denseBytes(targetCount);
    if (bytes >= 0 && bytes <= type.denseBytes(count)) {
      win.window.get(rank, offset, Native.MEMORY, Native.checked(origin, bytes), bytes);
    } else {
      Buffer result = room(origin, count, type, targetType.bytes(targetCount));
      win.window.get(rank, offset, targetCount, targetType.committed(), result);
    }
  }

  static void accumulate(
      long origin,
      long count,
      MpiType type,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      Op op,
      MpiWindow win) {
    if (rank == MPI_PROC_NULL) {
      return;
    }
    long bytes = type.denseBytes(count);
    Datatype element = targetType.element;
    if (element != null && bytes >= 0 && matches(type, count, targetType, targetCount)) {
      long source = Native.checked(origin, bytes);
      win.window.accumulate(rank, offset, op, element, Native.MEMORY, source, bytes);
    } else {
      Buffer source = type.at(origin, count);
      long filled = filled(targetCount, targetType, source.bytes());
      win.window.accumulate(rank, offset, op, filled, targetType.committed(), source);
    }
  }

  static void getAccumulate(
      long origin,
      long count,
      MpiType type,
      long result,
      long resultCount,
      MpiType resultType,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      Op op,
      MpiWindow win) {
    if (rank == MPI_PROC_NULL) {
      return;
    }
    long bytes = targetType.denseBytes(targetCount);
    Datatype element = targetType.element;
    if (element != null
        && bytes >= 0
        && matches(resultType, resultCount, targetType, targetCount)
        && (op == Op.NO_OP || matches(type, count, targetType, targetCount))) {
      Atomics.getAccumulate(origin, result, bytes, element, rank, offset, op, win);
    } else {
      Buffer fetched = room(result, resultCount, resultType, targetType.bytes(targetCount));
      Buffer source = op == Op.NO_OP ? fetched : type.at(origin, count);
      win.window.getAccumulate(
          rank, offset, op, targetCount, targetType.committed(), source, fetched);
    }
  }

  static void rput(
      long origin,
      long count,
      MpiType type,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      MpiWindow win,
      Cells request) {
    Request started = null;
    if (rank != MPI_PROC_NULL) {
      Buffer source = type.at(origin, count);
      long filled = filled(targetCount, targetType, source.bytes());
      started = win.window.rput(rank, offset, filled, targetType.committed(), source);
    }
    request.set(Requests.adopt(started, win));
  }

  static void rget(
      long origin,
      long count,
      MpiType type,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      MpiWindow win,
      Cells request) {
    Request started = null;
    if (rank != MPI_PROC_NULL) {
      Buffer result = room(origin, count, type, targetType.bytes(targetCount));
      started = win.window.rget(rank, offset, targetCount, targetType.committed(), result);
    }
    request.set(Requests.adopt(started, win));
  }

  static void raccumulate(
      long origin,
      long count,
      MpiType type,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      Op op,
      MpiWindow win,
      Cells request) {
    Request started = null;
    if (rank != MPI_PROC_NULL) {
      Buffer source = type.at(origin, count);
      long filled = filled(targetCount, targetType, source.bytes());
      started = win.window.raccumulate(rank, offset, op, filled, targetType.committed(), source);
    }
    request.set(Requests.adopt(started, win));
  }

  static void rgetAccumulate(
      long origin,
      long count,
      MpiType type,
      long result,
      long resultCount,
      MpiType resultType,
      int rank,
      long offset,
      long targetCount,
      MpiType targetType,
      Op op,
      MpiWindow win,
      Cells request) {
    Request started = null;
    if (rank != MPI_PROC_NULL) {
      Buffer fetched = room(result, resultCount, resultType, targetType.bytes(targetCount));
      Buffer source = op == Op.NO_OP ? fetched : type.at(origin, count);
      started =
          win.window.rgetAccumulate(
              rank, offset, op, targetCount, targetType.committed(), source, fetched);
    }
    request.set(Requests.adopt(started, win));
  }

  private static boolean matches(MpiType type, long count, MpiType targetType, long targetCount) {
    return Objects.equals(type.element, targetType.element)
        && type.denseBytes(count) == targetType.denseBytes(targetCount);
  }

  private static Buffer room(long address, long count, MpiType type, long bytes) {
    return type.at(address, filled(count, type, bytes));
  }

  /** The copies that so many bytes fill. If they fill no whole number, the engine refuses. */
  private static long filled(long count, MpiType type, long bytes) {
    long size = type.committed().size();
    return bytes < type.bytes(count) && bytes % size == 0 ? bytes / size : count;
  }
}

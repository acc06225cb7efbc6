package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_ANY_SOURCE;
import static io.oriel.bindings.Abi.MPI_ANY_TAG;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;
import static io.oriel.bindings.Abi.MPI_UNDEFINED;

import io.oriel.Buffer;
import io.oriel.Messaging;
import io.oriel.Request;

/** Sends and receives. One to or from MPI_PROC_NULL completes at once. */
final class Messages {
  private Messages() {}

  static int source(int rank) {
    return rank == MPI_ANY_SOURCE ? Messaging.ANY_SOURCE : rank;
  }

  static int tag(int tag) {
    return tag == MPI_ANY_TAG ? Messaging.ANY_TAG : tag;
  }

  static void send(long data, long count, MpiType type, int to, int tag, MpiComm comm) {
    if (to == MPI_PROC_NULL) {
      return;
    }
    long bytes = type.denseBytes(count);
    if (bytes > 0) {
      comm.get().send(to, tag, Native.MEMORY, Native.checked(data, bytes), bytes);
    } else {
      comm.get().send(to, tag, type.at(data, count));
    }
  }

  static void isend(
      long data, long count, MpiType type, int to, int tag, MpiComm comm, Cells request) {
    Request started = to == MPI_PROC_NULL ? null : comm.get().isend(to, tag, type.at(data, count));
    request.set(Requests.adopt(started, comm));
  }

  static void recv(
      long buffer, long count, MpiType type, int from, int tag, MpiComm comm, Statuses status) {
    if (from == MPI_PROC_NULL) {
      status.set(Statuses.FROM_NOBODY);
      return;
    }
    long bytes = type.denseBytes(count);
    status.set(
        bytes > 0
            ? comm.get()
                .recv(source(from), tag(tag), Native.MEMORY, Native.checked(buffer, bytes), bytes)
            : comm.get().recv(source(from), tag(tag), type.at(buffer, count)));
  }

  static void irecv(
      long buffer, long count, MpiType type, int from, int tag, MpiComm comm, Cells request) {
    Request started =
        from == MPI_PROC_NULL
            ? null
            : comm.get().irecv(source(from), tag(tag), type.at(buffer, count));
    request.set(Requests.adopt(started, comm));
  }

  static void sendRecv(
      long data,
      long sendCount,
      MpiType sendType,
      int to,
      int sendTag,
      long buffer,
      long count,
      MpiType type,
      int from,
      int tag,
      MpiComm comm,
      Statuses status) {
    if (to == MPI_PROC_NULL || from == MPI_PROC_NULL) {
      send(data, sendCount, sendType, to, sendTag, comm);
      recv(buffer, count, type, from, tag, comm, status);
    } else {
      Buffer sent = sendType.at(data, sendCount);
      status.set(
          comm.get().sendRecv(to, sendTag, sent, source(from), tag(tag), type.at(buffer, count)));
    }
  }

  static void count(Statuses status, MpiType type, Cells count) {
    long size = type.datatype().size();
    long bytes = status.bytes();
    count.set(size == 0 ? 0 : bytes % size == 0 ? bytes / size : MPI_UNDEFINED);
  }
}

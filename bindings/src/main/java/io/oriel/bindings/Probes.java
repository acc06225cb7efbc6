package io.oriel.bindings;

import static io.oriel.bindings.Abi.MPI_MESSAGE_NO_PROC;
import static io.oriel.bindings.Abi.MPI_PROC_NULL;

import io.oriel.Buffer;
import io.oriel.Message;
import io.oriel.Request;
import io.oriel.Status;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The four probes, and the receives of what they matched. */
final class Probes {
  /**
   * A message that a probe took.
   *
   * @param message null in MPI_MESSAGE_NO_PROC
   */
  private record Matched(@Nullable Message message, MpiComm comm) {}

  private static final Handles<Matched> MATCHED = new Handles<>(Handles.Kind.MESSAGE);

  static {
    MATCHED.predefine(MPI_MESSAGE_NO_PROC, new Matched(null, MpiComm.SELF));
  }

  private Probes() {}

  static void probe(int from, int tag, MpiComm comm, Statuses status) {
    status.set(
        from == MPI_PROC_NULL
            ? Statuses.FROM_NOBODY
            : comm.get().probe(Messages.source(from), Messages.tag(tag)));
  }

  static void iprobe(int from, int tag, MpiComm comm, Cells flag, Statuses status) {
    Optional<Status> found =
        from == MPI_PROC_NULL
            ? Optional.of(Statuses.FROM_NOBODY)
            : comm.get().iprobe(Messages.source(from), Messages.tag(tag));
    found.ifPresent(status::set);
    flag.set(found.isPresent());
  }

  static void mprobe(int from, int tag, MpiComm comm, Cells handle, Statuses status) {
    if (from == MPI_PROC_NULL) {
      handle.set(MPI_MESSAGE_NO_PROC);
      status.set(Statuses.FROM_NOBODY);
    } else {
      adopt(comm.get().mprobe(Messages.source(from), Messages.tag(tag)), comm, handle, status);
    }
  }

  static void improbe(int from, int tag, MpiComm comm, Cells flag, Cells handle, Statuses status) {
    if (from == MPI_PROC_NULL) {
      mprobe(from, tag, comm, handle, status);
      flag.set(true);
    } else {
      Optional<Message> found = comm.get().improbe(Messages.source(from), Messages.tag(tag));
      found.ifPresent(message -> adopt(message, comm, handle, status));
      flag.set(found.isPresent());
    }
  }

  static void mrecv(long buffer, long count, MpiType type, Cells handle, Statuses status) {
    receive(
        handle,
        () -> type.at(buffer, count),
        (matched, room) -> {
          Message message = matched.message;
          status.set(
              message == null ? Statuses.FROM_NOBODY : matched.comm.get().mrecv(message, room));
        });
  }

  static void imrecv(long buffer, long count, MpiType type, Cells handle, Cells request) {
    receive(
        handle,
        () -> type.at(buffer, count),
        (matched, room) -> {
          Message message = matched.message;
          Request started = message == null ? null : matched.comm.get().imrecv(message, room);
          request.set(Requests.adopt(started, matched.comm));
        });
  }

  /** A buffer that is refused leaves the message to be received. */
  private static void receive(
      Cells handle, Supplier<Buffer> buffer, BiConsumer<Matched, Buffer> call) {
    Matched matched = MATCHED.get(handle.get());
    try {
      Buffer room = buffer.get();
      MATCHED.release(handle, 0);
      try {
        call.accept(matched, room);
      } finally {
        if (matched.message != null) {
          matched.comm.release();
        }
      }
    } catch (RuntimeException e) {
      throw MpiError.of(e, matched.comm);
    }
  }

  private static void adopt(Message message, MpiComm comm, Cells handle, Statuses status) {
    comm.retain();
    handle.set(MATCHED.add(new Matched(message, comm)));
    status.set(message.status());
  }
}

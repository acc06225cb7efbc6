package io.oriel.engine.wire;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.util.List;
import java.util.function.Consumer;

/** A collective step that succeeds on all ranks or fails on all. Without the lock. */
@FunctionalInterface
public interface Agreement {
  /** Every rank's bytes, in rank order. */
  List<byte[]> allGather(byte[] own);

  /**
   * Runs this rank's part, which writes a note, and returns all ranks' notes.
   *
   * @throws Refusal on every rank, if any rank's part threw an {@link OrielException}
   */
  default List<Note.Reader> agree(Consumer<Note.Writer> part) throws Refusal {
    Note.Writer own = new Note.Writer().flag(true);
    try {
      part.accept(own);
    } catch (OrielException e) {
      if (e.errorClass() == ErrorClass.PROC_FAILED) {
        throw e;
      }
      own = new Note.Writer().flag(false).text(e.errorClass().name()).text("" + e.getMessage());
    }
    List<Note.Reader> notes = allGather(own.toBytes()).stream().map(Note.Reader::new).toList();
    for (int rank = 0; rank < notes.size(); rank++) {
      Note.Reader note = notes.get(rank);
      if (!note.flag()) {
        throw new Refusal(ErrorClass.valueOf(note.text()), note.text(), rank);
      }
    }
    return notes;
  }

  /** As {@link #agree}, where a refusal is the call's error. */
  default List<Note.Reader> require(Consumer<Note.Writer> part) {
    try {
      return agree(part);
    } catch (Refusal refusal) {
      throw refusal.asError();
    }
  }

  /** The lowest rank that failed, and why. */
  final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    private final ErrorClass errorClass;

    private Refusal(ErrorClass errorClass, String reason, int rank) {
      super("on rank " + rank + ", " + reason);
      this.errorClass = errorClass;
    }

    public OrielException asError() {
      return new OrielException(errorClass, reason());
    }

    public String reason() {
      return requireNonNull(getMessage());
    }
  }
}

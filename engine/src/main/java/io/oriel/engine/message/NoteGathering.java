package io.oriel.engine.message;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.oriel.engine.wire.Note;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Bruck's all-gather for the engine's own notes, of any length. A rank alone sends nothing. */
final class NoteGathering {
  /** Sends to one rank, and returns what another has sent. */
  interface Exchange {
    MemorySegment trade(int destination, MemorySegment notes, int source);
  }

  private NoteGathering() {}

  static List<byte[]> allGather(int rank, int size, byte[] own, Exchange exchange) {
    List<byte[]> held = new ArrayList<>(List.of(own));
    for (int have = 1; have < size; have *= 2) {
      Note.Writer out = new Note.Writer();
      held.subList(0, Math.min(have, size - have)).forEach(out::bytes);
      MemorySegment notes = MemorySegment.ofArray(out.toBytes());
      MemorySegment received =
          exchange.trade(Math.floorMod(rank - have, size), notes, (rank + have) % size);
      Note.Reader in = new Note.Reader(received.toArray(JAVA_BYTE));
      while (in.hasMore()) {
        held.add(in.bytes());
      }
    }
    Collections.rotate(held, rank);
    return held;
  }
}

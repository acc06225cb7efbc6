package io.oriel.monitoring;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a rank has sent to, or asked of, each rank of the job. Any thread. */
final class PeerCounts {
  /** This many ranks, the nearest by number, have series of their own. */
  static final int MAX_PEERS = 64;

  /** The ways in which data moves. */
  enum Kind {
    RMA,
    MESSAGE
  }

  // For each peer: the calls and bytes of each kind, and then further operations of one word.
  private static final int WORDS = 4;
  private static final int CELLS_PER_PEER = 5;

  private final Cells cells;
  private final Cells.Row row;
  private final int size;

  PeerCounts(Cells cells, int rowIndex, int size) {
    this.cells = cells;
    this.row = new Cells.Row(rowIndex, size * CELLS_PER_PEER);
    this.size = size;
  }

  void countOperation(Cells.Stripe stripe, int peer, long bytes) {
    int cell = peer * CELLS_PER_PEER;
    stripe.count(row, cell, cell + 1, bytes);
  }

  /** As above, in a thread's own copy of {@link #row}. */
  static void countOperation(long[] own, int peer, long bytes) {
    int cell = peer * CELLS_PER_PEER;
    Cells.Shortcut.count(own, cell, cell + 1, bytes);
  }

  /** As above, for an operation of 8 bytes. */
  static void countWord(long[] own, int peer) {
    Cells.Shortcut.increment(own, peer * CELLS_PER_PEER + WORDS);
  }

  Cells.Row row() {
    return row;
  }

  void countMessage(Cells.Stripe stripe, int peer, long bytes) {
    int cell = peer * CELLS_PER_PEER + 2;
    stripe.count(row, cell, cell + 1, bytes);
  }

  long calls(int peer, Kind kind) {
    return cells.sum(row, cell(peer, kind)) + words(peer, kind);
  }

  long bytes(int peer, Kind kind) {
    return cells.sum(row, cell(peer, kind) + 1) + Long.BYTES * words(peer, kind);
  }

  List<Series> series(int rank) {
    Map<String, List<Integer>> peersByLabel =
        IntStream.range(0, size).boxed().collect(Collectors.groupingBy(peer -> label(rank, peer)));
    List<Series> series = new ArrayList<>();
    peersByLabel.forEach(
        (label, peers) -> {
          for (Kind kind : Kind.values()) {
            List<String> labels =
                List.of("peer", label, "kind", kind.name().toLowerCase(Locale.ROOT));
            series.add(
                new Series.Counter(
                    "peer.operations",
                    "One-sided operations issued at a peer, or messages sent to it",
                    labels,
                    () -> peers.stream().mapToLong(peer -> calls(peer, kind)).sum()));
            series.add(
                new Series.Counter(
                    "peer.bytes",
                    "Payload of the operations issued at a peer, or of the messages sent to it",
                    labels,
                    () -> peers.stream().mapToLong(peer -> bytes(peer, kind)).sum()));
          }
        });
    return series;
  }

  private long words(int peer, Kind kind) {
    return kind == Kind.RMA ? cells.sum(row, peer * CELLS_PER_PEER + WORDS) : 0;
  }

  private String label(int rank, int peer) {
    boolean near = Math.floorMod(peer - rank + MAX_PEERS / 2, size) < MAX_PEERS;
    return near ? Integer.toString(peer) : Labels.OTHER;
  }

  private static int cell(int peer, Kind kind) {
    return peer * CELLS_PER_PEER + (kind == Kind.RMA ? 0 : 2);
  }
}

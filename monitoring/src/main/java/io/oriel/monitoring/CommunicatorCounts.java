package io.oriel.monitoring;

import io.oriel.OrielException;
import io.oriel.spi.Call;
import io.oriel.spi.CallObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The messages, probes and collectives of all a rank's communicators. Any thread. */
@SuppressWarnings("EnumOrdinal") // Ordinals index cells, and never leave the process.
final class CommunicatorCounts implements CallObserver {
  private final Cells cells;
  private final PeerCounts peers;
  private final ErrorCounts errors;

  /** Two cells for each call: its count and its bytes or, for a probe, its hits and its misses. */
  private final Cells.Row row;

  CommunicatorCounts(Cells cells, int rowIndex, PeerCounts peers, ErrorCounts errors) {
    this.cells = cells;
    this.peers = peers;
    this.errors = errors;
    this.row = new Cells.Row(rowIndex, 2 * Call.values().length);
  }

  @Override
  public void completed(Call call, int peer, long bytes, long nanos) {
    Cells.Stripe stripe = cells.mine();
    int first = 2 * call.ordinal();
    if (call.kind() == Call.Kind.PROBE) {
      stripe.add(row, peer == NO_PEER ? first + 1 : first, 1);
    } else {
      stripe.count(row, first, first + 1, bytes);
    }
    if (call == Call.SEND || call == Call.ISEND || call == Call.SEND_RECV) {
      peers.countMessage(stripe, peer, bytes);
    }
  }

  @Override
  public void failed(Call call, OrielException error) {
    errors.count(error);
  }

  List<Series> series() {
    List<Series> series = new ArrayList<>();
    for (Call call : WindowCounts.ofKind(Call.Kind.MESSAGE)) {
      series.add(counter("messages", "Calls that send or receive a message", call, 0));
      series.add(counter("message.bytes", "Payload of messages", call, 1));
    }
    for (Call call : WindowCounts.ofKind(Call.Kind.PROBE)) {
      series.add(counter("probes", "Probes for a message", call, 0, "result", "hit"));
      series.add(counter("probes", "Probes for a message", call, 1, "result", "miss"));
    }
    for (Call call : WindowCounts.ofKind(Call.Kind.COLLECTIVE)) {
      series.add(counter("collectives", "Collective calls", call, 0));
      series.add(counter("collective.bytes", "This rank's part in collectives", call, 1));
    }
    return series;
  }

  private Series counter(String name, String help, Call call, int cell, String... more) {
    List<String> labels = Stream.concat(Stream.of("call", call.label()), Stream.of(more)).toList();
    return new Series.Counter(name, help, labels, () -> cells.sum(row, 2 * call.ordinal() + cell));
  }
}

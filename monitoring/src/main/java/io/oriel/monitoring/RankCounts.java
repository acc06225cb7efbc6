package io.oriel.monitoring;

import io.oriel.spi.CallObserver;
import io.oriel.spi.RankInfo;
import io.oriel.spi.Statistic;
import io.oriel.spi.WindowInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** All that one rank counts, as a bounded list of series that only grows. Any thread. */
final class RankCounts {
  /** Window names beyond this many fold into {@link Labels#OTHER}. */
  static final int MAX_WINDOWS = 64;

  /** Fallbacks beyond this many different ones have the reason {@link Labels#OTHER}. */
  static final int MAX_REASONS = 16;

  /** Shared windows name their transport even if it is not open for anything else. */
  private static final int EXTRA_TRANSPORTS = 1;

  private static final int PEER_ROW = 0;
  private static final int COMMUNICATOR_ROW = 1;
  private static final int FIRST_WINDOW_ROW = 2;

  private final RankInfo rank;
  private final Cells cells;
  private final PeerCounts peers;
  private final ErrorCounts errors = new ErrorCounts();
  private final CommunicatorCounts communicators;
  private final AtomicLong failedPeers = new AtomicLong();

  // Guarded by this.
  private final List<Series> series = new ArrayList<>();
  private final List<Consumer<Series>> subscribers = new ArrayList<>();
  private final List<WindowCounts> windows = new ArrayList<>();
  private final Map<String, List<WindowCounts>> windowsByName = new HashMap<>();
  private final Map<String, AtomicLong> openByTransport = new HashMap<>();
  private final Map<List<String>, AtomicLong> fallbacks = new LinkedHashMap<>();

  RankCounts(RankInfo rank) {
    this.rank = rank;
    int transports = rank.transports().size() + EXTRA_TRANSPORTS;
    cells = new Cells(FIRST_WINDOW_ROW + (MAX_WINDOWS + 1) * transports);
    peers = new PeerCounts(cells, PEER_ROW, rank.size());
    communicators = new CommunicatorCounts(cells, COMMUNICATOR_ROW, peers, errors);
    series.addAll(peers.series(rank.rank()));
    series.addAll(communicators.series());
    series.addAll(errors.series());
    rank.statistics().forEach(statistic -> series.add(seriesOf(statistic)));
    series.add(
        new Series.Gauge(
            "failed.peers", "Ranks known to have failed the job", List.of(), failedPeers::get));
    for (String transport : rank.transports()) {
      int place = rank.transports().indexOf(transport) + 1;
      series.add(
          new Series.Gauge(
              "transport.preference",
              "The place of an open transport in the order of preference, from 1",
              List.of("transport", transport),
              () -> place));
    }
  }

  RankInfo rank() {
    return rank;
  }

  PeerCounts peers() {
    return peers;
  }

  CallObserver communicators() {
    return communicators;
  }

  synchronized List<WindowCounts> windows() {
    return List.copyOf(windows);
  }

  /** Each is a refused transport and the reason. */
  synchronized List<String> fallbacks() {
    return fallbacks.keySet().stream().map(labels -> labels.get(1) + ": " + labels.get(3)).toList();
  }

  /** Hands over the series so far, and then each new one. */
  synchronized void subscribe(Consumer<Series> subscriber) {
    series.forEach(subscriber);
    subscribers.add(subscriber);
  }

  synchronized CallObserver windowOpened(WindowInfo window) {
    String label = Labels.of(window.name());
    boolean fits = windowsByName.size() < MAX_WINDOWS || windowsByName.containsKey(label);
    WindowCounts counts = countsOf(fits ? label : Labels.OTHER, window.transport());
    AtomicLong open = openByTransport.computeIfAbsent(window.transport(), this::openGauge);
    open.incrementAndGet();
    return counts.observer(Wait.isMapped(window), peers, errors, open::decrementAndGet);
  }

  synchronized void fellBack(String refused, String reason) {
    List<String> labels = List.of("refused", refused, "reason", Labels.of(reason));
    if (fallbacks.size() >= MAX_REASONS && !fallbacks.containsKey(labels)) {
      labels = List.of("refused", refused, "reason", Labels.OTHER);
    }
    fallbacks.computeIfAbsent(labels, this::fallbackCounter).incrementAndGet();
  }

  synchronized void rankFailed(int failed) {
    failedPeers.set(1);
    add(
        new Series.Gauge(
            "peer.failed",
            "The rank whose failure ended the job",
            List.of("peer", Integer.toString(failed)),
            () -> 1));
  }

  private WindowCounts countsOf(String name, String transport) {
    List<WindowCounts> parts = windowsByName.computeIfAbsent(name, this::newName);
    for (WindowCounts part : parts) {
      if (part.transport().equals(transport)) {
        return part;
      }
    }
    WindowCounts part = new WindowCounts(name, transport, cells, FIRST_WINDOW_ROW + windows.size());
    windows.add(part);
    parts.add(part);
    part.series().forEach(this::add);
    return part;
  }

  private List<WindowCounts> newName(String name) {
    List<WindowCounts> parts = new CopyOnWriteArrayList<>();
    WindowCounts.series(name, parts).forEach(this::add);
    return parts;
  }

  private AtomicLong openGauge(String transport) {
    AtomicLong open = new AtomicLong();
    List<String> labels = List.of("transport", transport);
    add(new Series.Gauge("windows.open", "Open windows, by their transport", labels, open::get));
    return open;
  }

  private AtomicLong fallbackCounter(List<String> labels) {
    AtomicLong count = new AtomicLong();
    String help = "Times that the job or a window passed over a preferred transport";
    add(new Series.Counter("fallbacks", help, labels, count::get));
    return count;
  }

  private void add(Series added) {
    series.add(added);
    subscribers.forEach(subscriber -> subscriber.accept(added));
  }

  private static Series seriesOf(Statistic statistic) {
    List<String> labels = new ArrayList<>();
    statistic.labels().forEach((name, value) -> Collections.addAll(labels, name, value));
    return statistic.cumulative()
        ? new Series.Counter(statistic.name(), statistic.description(), labels, statistic.value())
        : new Series.Gauge(statistic.name(), statistic.description(), labels, statistic.value());
  }
}

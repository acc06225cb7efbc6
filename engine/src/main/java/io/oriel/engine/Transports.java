package io.oriel.engine;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.engine.window.Candidate;
import io.oriel.engine.window.Windows;
import io.oriel.engine.wire.Agreement;
import io.oriel.engine.wire.Agreement.Refusal;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Note;
import io.oriel.engine.wire.Routes;
import io.oriel.spi.Setting;
import io.oriel.spi.Transport;
import io.oriel.spi.TransportContext;
import io.oriel.spi.UnavailableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Opens the allowed transports together with all other ranks, and closes them. */
final class Transports {
  private final List<Candidate> candidates = new ArrayList<>();
  private final List<Lane> lanes = new ArrayList<>();
  private final List<Transport> opened = new ArrayList<>();

  List<Candidate> candidates() {
    return candidates;
  }

  /** Collective. A transport is kept only if it opens and starts on every rank. */
  Routes open(
      List<String> allowed,
      Plugins plugins,
      TransportContext context,
      Agreement job,
      BiFunction<String, Transport, Lane> laneFor) {
    for (String name : allowed) {
      int before = opened.size();
      try {
        List<byte[]> addresses =
            job.agree(note -> note.bytes(open(plugins, name, context).address())).stream()
                .map(Note.Reader::bytes)
                .toList();
        job.agree(_ -> start(opened.getLast(), addresses));
        lanes.add(laneFor.apply(name, opened.getLast()));
        candidates.add(new Candidate.Open(lanes.getLast(), plugins.mappedMemory(name)));
      } catch (Refusal refusal) {
        if (opened.size() > before) {
          opened.removeLast().close();
        }
        candidates.add(new Candidate.Refused(name, refusal.reason()));
      }
    }
    if (lanes.isEmpty()) {
      throw new OrielException(
          ErrorClass.OTHER, "no allowed transport is usable. " + Windows.describe(refusals(null)));
    }
    job.require(_ -> checkReach(context.size()));
    return new Routes(lanes, context.size());
  }

  /** The transports that were passed over for the least preferred one in use. */
  Map<String, String> refusals(@Nullable Lane leastPreferred) {
    Map<String, String> refusals = new LinkedHashMap<>();
    for (Candidate candidate : candidates) {
      if (candidate instanceof Candidate.Refused(String name, String reason)) {
        refusals.put(name, reason);
      } else if (leastPreferred != null && candidate.name().equals(leastPreferred.name())) {
        break;
      }
    }
    return refusals;
  }

  void startProgress() {
    lanes.forEach(Lane::start);
  }

  /** Without the lock, once the job has ended. */
  void stopProgress() {
    lanes.forEach(Lane::stop);
  }

  /** Under the lock, after {@link #stopProgress}. */
  void close() {
    opened.forEach(Transport::close);
  }

  private Transport open(Plugins plugins, String name, TransportContext context) {
    try {
      opened.add(plugins.provider(name).open(context));
      return opened.getLast();
    } catch (UnavailableException e) {
      throw declined(e);
    }
  }

  private static void start(Transport transport, List<byte[]> addresses) {
    try {
      transport.start(addresses);
    } catch (UnavailableException e) {
      throw declined(e);
    }
  }

  private void checkReach(int size) {
    for (int rank = 0; rank < size; rank++) {
      int peer = rank;
      if (lanes.stream().noneMatch(lane -> lane.reaches(peer))) {
        throw new OrielException(
            ErrorClass.OTHER,
            "no allowed transport reaches rank %d; add tcp to %s. %s"
                .formatted(peer, Setting.TRANSPORT.variable(), Windows.describe(refusals(null)))
                .strip());
      }
    }
  }

  private static OrielException declined(UnavailableException cause) {
    return new OrielException(ErrorClass.OTHER, requireNonNull(cause.getMessage()), cause);
  }
}

package io.oriel.launcher;

import io.oriel.launcher.rank.Thrown;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What went wrong on each rank, and which of it is the cause worth showing. */
final class Failures {
  private static final int SIGNAL_BASE = 128;
  private static final int MAX_OTHER_CAUSES = 3;
  private static final Map<Integer, String> SIGNALS =
      Map.of(1, "SIGHUP", 2, "SIGINT", 6, "SIGABRT", 9, "SIGKILL", 11, "SIGSEGV", 15, "SIGTERM");

  private record Failure(int rank, Instant time, Thrown.Kind kind, int status, String text) {
    boolean isEffect() {
      return kind == Thrown.Kind.PEER;
    }

    String headline() {
      return text.lines().findFirst().orElse("");
    }
  }

  private final int ranks;
  private final Map<Integer, Failure> byRank = new HashMap<>();

  Failures(int ranks) {
    this.ranks = ranks;
  }

  boolean any() {
    return !byRank.isEmpty();
  }

  boolean has(int rank) {
    return byRank.containsKey(rank);
  }

  void threw(int rank, Thrown thrown) {
    String verb = thrown.kind() == Thrown.Kind.START ? "could not start: " : "failed: ";
    byRank.putIfAbsent(
        rank, new Failure(rank, thrown.time(), thrown.kind(), 1, verb + thrown.text()));
  }

  /** A rank that has reported keeps its text, and gives the job its status, as in MPI_Abort. */
  void exited(int rank, Instant time, int status) {
    byRank.computeIfPresent(
        rank, (_, known) -> new Failure(rank, known.time, known.kind, status, known.text));
    String signal = SIGNALS.get(status - SIGNAL_BASE);
    ended(
        rank,
        time,
        status,
        "exited with status " + status + (signal == null ? "" : " (" + signal + ")"));
  }

  void leftWithoutFinishing(int rank, Instant time) {
    ended(
        rank,
        time,
        1,
        "exited without finishing the job; return from Job.run, or call finish or MPI_Finalize");
  }

  void leftWithoutJoining(int rank, Instant time, int waitingRank) {
    ended(rank, time, 1, "exited without joining the job, in which rank " + waitingRank + " waits");
  }

  /** The first cause's exit status, or 0. */
  int status() {
    return causesFirst().stream().findFirst().map(Failure::status).orElse(0);
  }

  /** The first cause in full, other causes in a line each, and nothing of their effects. */
  Optional<String> explanation() {
    if (!any()) {
      return Optional.empty();
    }
    List<Failure> all = causesFirst();
    Failure first = all.getFirst();
    long alike = all.stream().filter(other -> other.headline().equals(first.headline())).count();
    String who = "rank " + first.rank;
    if (first.kind == Thrown.Kind.START && alike == ranks) {
      who = "the job";
    } else if (alike > 1) {
      who += " (first of " + alike + " alike)";
    }
    StringBuilder text = new StringBuilder("oriel: " + who + " " + first.text);
    all.stream()
        .filter(other -> other.kind == Thrown.Kind.PROGRAM)
        .filter(other -> !other.headline().equals(first.headline()))
        .limit(MAX_OTHER_CAUSES)
        .forEach(
            other -> text.append("oriel: then rank " + other.rank + " " + other.headline() + "\n"));
    return Optional.of(text.toString());
  }

  private void ended(int rank, Instant time, int status, String how) {
    byRank.putIfAbsent(rank, new Failure(rank, time, Thrown.Kind.PROGRAM, status, how + "\n"));
  }

  private List<Failure> causesFirst() {
    return byRank.values().stream()
        .sorted(Comparator.comparing(Failure::isEffect).thenComparing(Failure::time))
        .toList();
  }
}

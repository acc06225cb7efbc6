package io.oriel.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A whole job's figures, put together on rank 0 from each rank's part. One thread. */
final class Report {
  /** What one rank issued at another. */
  record Traffic(
      int origin, int target, long operations, long rmaBytes, long messages, long messageBytes) {
    long bytes() {
      return rmaBytes + messageBytes;
    }

    long calls() {
      return operations + messages;
    }
  }

  /** The windows of one name and transport, over all ranks. */
  record WindowTotals(
      String name,
      String transport,
      long operations,
      long bytes,
      long synchronizations,
      long contended,
      long waitNanos) {
    WindowTotals plus(WindowTotals other) {
      return new WindowTotals(
          name,
          transport,
          operations + other.operations,
          bytes + other.bytes,
          synchronizations + other.synchronizations,
          contended + other.contended,
          waitNanos + other.waitNanos);
    }
  }

  private final List<Traffic> traffic = new ArrayList<>();
  private final Map<List<String>, WindowTotals> windows = new HashMap<>();
  private final long[] sizes = new long[Scale.SIZE.buckets()];
  private final Map<Wait, long[]> waits = new EnumMap<>(Wait.class);
  private final Set<String> fallbacks = new TreeSet<>();

  /** By metric name: its HELP and TYPE lines, and then every rank's samples. */
  private final Map<String, StringBuilder> families = new TreeMap<>();

  private int ranks;

  /** One rank's figures, as {@link #add} reads them. */
  static byte[] part(RankCounts counts, String exposition) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(counts.rank().size());
      for (int peer = 0; peer < counts.rank().size(); peer++) {
        for (PeerCounts.Kind kind : PeerCounts.Kind.values()) {
          out.writeLong(counts.peers().calls(peer, kind));
          out.writeLong(counts.peers().bytes(peer, kind));
        }
      }
      List<WindowCounts> windows = counts.windows();
      out.writeInt(windows.size());
      for (WindowCounts window : windows) {
        writeWindow(window, out);
      }
      List<String> fallbacks = counts.fallbacks();
      out.writeInt(fallbacks.size());
      for (String fallback : fallbacks) {
        out.writeUTF(fallback);
      }
      out.write(exposition.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Takes the part of the next rank. */
  void add(byte[] part) {
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(part))) {
      int size = in.readInt();
      for (int peer = 0; peer < size; peer++) {
        traffic.add(
            new Traffic(ranks, peer, in.readLong(), in.readLong(), in.readLong(), in.readLong()));
      }
      for (int left = in.readInt(); left > 0; left--) {
        readWindow(in);
      }
      for (int left = in.readInt(); left > 0; left--) {
        fallbacks.add(in.readUTF());
      }
      merge(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ranks++;
  }

  int ranks() {
    return ranks;
  }

  /** Every pair of ranks, by origin and then by target. */
  List<Traffic> traffic() {
    return traffic;
  }

  Collection<WindowTotals> windows() {
    return windows.values();
  }

  long[] sizes() {
    return sizes;
  }

  Map<Wait, long[]> waits() {
    return waits;
  }

  Set<String> fallbacks() {
    return fallbacks;
  }

  void writeMetrics(Writer out) throws IOException {
    for (StringBuilder family : families.values()) {
      out.append(family);
    }
  }

  void writeTraffic(Writer out) throws IOException {
    out.write("origin,target,rma_operations,rma_bytes,messages,message_bytes\n");
    for (Traffic pair : traffic) {
      out.write(
          "%s,%s,%s,%s,%s,%s\n"
              .formatted(
                  pair.origin,
                  pair.target,
                  pair.operations,
                  pair.rmaBytes,
                  pair.messages,
                  pair.messageBytes));
    }
  }

  private static void writeWindow(WindowCounts window, DataOutputStream out) throws IOException {
    out.writeUTF(window.name());
    out.writeUTF(window.transport());
    out.writeLong(window.operations());
    out.writeLong(window.bytes());
    out.writeLong(window.synchronizations());
    out.writeLong(window.contended());
    out.writeLong(Stream.of(Wait.values()).mapToLong(window::nanos).sum());
    for (int bucket = 0; bucket < Scale.SIZE.buckets(); bucket++) {
      out.writeLong(window.operationsOfSize(bucket));
    }
    for (Wait wait : Wait.values()) {
      for (int bucket = 0; bucket < Scale.TIME.buckets(); bucket++) {
        out.writeLong(window.waits(wait, bucket));
      }
    }
  }

  private void readWindow(DataInputStream in) throws IOException {
    WindowTotals window =
        new WindowTotals(
            in.readUTF(),
            in.readUTF(),
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readLong());
    windows.merge(List.of(window.name, window.transport), window, WindowTotals::plus);
    addTo(sizes, in);
    for (Wait wait : Wait.values()) {
      addTo(waits.computeIfAbsent(wait, _ -> new long[Scale.TIME.buckets()]), in);
    }
  }

  private static void addTo(long[] buckets, DataInputStream in) throws IOException {
    for (int bucket = 0; bucket < buckets.length; bucket++) {
      buckets[bucket] += in.readLong();
    }
  }

  /**
   * The format wants a metric's samples together, under one HELP and one TYPE line. Only a line
   * feed ends a line: a label may hold a carriage return.
   */
  private void merge(String exposition) {
    for (String family : ("\n" + exposition.stripTrailing()).split("\n# HELP ", -1)) {
      if (!family.isEmpty()) {
        String[] lines = family.split("\n", 3);
        families
            .computeIfAbsent(
                lines[0].substring(0, lines[0].indexOf(' ')),
                _ -> new StringBuilder("# HELP " + lines[0] + "\n" + lines[1] + "\n"))
            .append(lines[2])
            .append('\n');
      }
    }
  }
}

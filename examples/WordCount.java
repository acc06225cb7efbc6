import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Job;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts the words of a UTF-8 text: {@code bin/oriel run -n 4 examples/WordCount.java FILE
 * [--all]}.
 *
 * <p>Each rank counts its share of the file, then adds its counts to a hash table that is spread
 * over a window. Rank 0 prints the ten most frequent words, or all.
 */
public class WordCount {
  private static final Pattern WORD = Pattern.compile("\\p{L}+");
  private static final long CHUNK_BYTES = 1 << 20;

  private record Count(String word, long count) {}

  private final Path file;
  private final long limit;
  private final Map<String, Long> ownCounts = new HashMap<>();
  private long invalidCharacters;
  private boolean refused;

  private WordCount(Path file, long limit) {
    this.file = file;
    this.limit = limit;
  }

  public static void main(String[] args) {
    List<String> files = new ArrayList<>(List.of(args));
    boolean all = files.remove("--all");
    WordCount program =
        new WordCount(
            Path.of(files.size() == 1 ? files.getFirst() : ""), all ? Long.MAX_VALUE : 10);
    Job.run(program::run);
    if (program.refused) {
      System.exit(2);
    }
  }

  private void run(Communicator world) throws IOException {
    // If any rank cannot use the file, the lowest such rank says why and all stop.
    Optional<String> problem = problem();
    long complainer = world.allReduce(Op.MIN, problem.isPresent() ? world.rank() : Long.MAX_VALUE);
    refused = complainer < world.size();
    if (refused) {
      if (complainer == world.rank()) {
        System.err.println("WordCount: " + problem.orElseThrow());
      }
      return;
    }

    countShare(world.rank(), world.size());
    long invalid = world.allReduce(Op.SUM, invalidCharacters);
    try (Table table = new Table(world, ownCounts)) {
      table.addOwnCounts();
      world.barrier();
      if (world.rank() == 0) {
        print(table.readAll(), invalid);
      }
    }
  }

  private Optional<String> problem() throws IOException {
    if (file.toString().isEmpty()) {
      return Optional.of("the arguments are FILE [--all]");
    } else if (!Files.isReadable(file)) {
      return Optional.of(file + " does not exist, or cannot be read");
    } else if (!Files.isRegularFile(file)) {
      return Optional.of(file + " is not a regular file; ranks cannot split a pipe or directory");
    }
    try (InputStream input = Files.newInputStream(file)) {
      if (new String(input.readNBytes(1024), UTF_8).contains("\0")) {
        return Optional.of(file + " is not UTF-8 text; if it is UTF-16, convert it with iconv");
      }
    }
    return Optional.empty();
  }

  /** Reads this rank's share a chunk at a time, so the file can be larger than memory. */
  private void countShare(int rank, int ranks) throws IOException {
    try (Arena arena = Arena.ofConfined();
        FileChannel channel = FileChannel.open(file)) {
      MemorySegment text = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
      long share = Math.ceilDiv(text.byteSize(), ranks);
      long start = cut(text, share * rank);
      long end = cut(text, share * (rank + 1));
      while (start < end) {
        long next = Math.min(end, cut(text, start + CHUNK_BYTES));
        countChunk(new String(text.asSlice(start, next - start).toArray(JAVA_BYTE), UTF_8));
        start = next;
      }
    }
  }

  /** Moves on to an ASCII byte that is no letter: it is never part of a word or of a character. */
  private static long cut(MemorySegment text, long from) {
    for (long at = from; at < text.byteSize(); at++) {
      byte next = text.get(JAVA_BYTE, at);
      if (at == 0 || (next >= 0 && !Character.isLetter(next))) {
        return at;
      }
    }
    return text.byteSize();
  }

  private void countChunk(String chunk) {
    // An accent that is stored apart from its letter would end the word.
    Matcher words = WORD.matcher(Normalizer.normalize(chunk, Normalizer.Form.NFC));
    while (words.find()) {
      ownCounts.merge(words.group().toLowerCase(Locale.ROOT), 1L, Long::sum);
    }
    invalidCharacters += chunk.chars().filter(character -> character == 0xFFFD).count();
  }

  private void print(List<Count> counts, long invalid) {
    if (invalid > 0) {
      System.err.printf(
          "WordCount: %s is not valid UTF-8 in %s places, each of which ends a word;"
              + " if it has another encoding, convert it with iconv%n",
          file, invalid);
    }
    PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, UTF_8);
    counts.stream()
        .sorted(Comparator.comparingLong(Count::count).reversed().thenComparing(Count::word))
        .limit(limit)
        .forEach(entry -> out.println(entry.count() + " " + entry.word()));
    out.flush();
  }

  /**
   * A hash table with linear probing. Each rank's part of the window holds its share of the slots,
   * and after them the spelling of each word that the rank found: a length, then the bytes.
   *
   * <p>A slot is a key and a count. The key says where the word is spelled out, as {@code offset *
   * ranks + rank}, so one compare-and-swap claims a slot for a word of any length.
   */
  private static final class Table implements AutoCloseable {
    private static final long SLOT_BYTES = 16;
    private static final long COUNT_OFFSET = 8;
    private static final long FREE = 0;

    private record Entry(MemorySegment spelling, int hash, long count) {}

    private final List<Entry> entries = new ArrayList<>();
    private final int ranks;
    private final long slotsPerRank;
    private final Window window;

    /** Collective. The table stays at most half full, even if no two ranks share a word. */
    Table(Communicator world, Map<String, Long> counts) {
      counts.forEach((word, count) -> entries.add(new Entry(spell(word), word.hashCode(), count)));
      ranks = world.size();
      slotsPerRank = 2 * world.allReduce(Op.SUM, (long) entries.size()) / ranks + 1;
      long spellingBytes = entries.stream().mapToLong(entry -> entry.spelling().byteSize()).sum();
      window =
          world.allocateWindow(
              slotsPerRank * SLOT_BYTES + spellingBytes, WindowOptions.named("words"));
    }

    void addOwnCounts() {
      try (Epoch _ = window.lockAll()) {
        long offset = slotsPerRank * SLOT_BYTES;
        for (Entry entry : entries) {
          long bytes = entry.spelling().byteSize();
          MemorySegment.copy(entry.spelling(), 0, window.local(), offset, bytes);
          window.sync(); // The spelling must be visible before a key points to it.
          add(entry, offset * ranks + window.rank());
          offset += bytes;
        }
      }
    }

    private void add(Entry entry, long ownKey) {
      long slots = slotsPerRank * ranks;
      long home = Long.remainderUnsigned(entry.hash() * 0x9e3779b97f4a7c15L, slots);
      for (long slot = home; ; slot = (slot + 1) % slots) {
        int owner = (int) (slot / slotsPerRank);
        long offset = slot % slotsPerRank * SLOT_BYTES;
        long key = window.compareAndSwap(owner, offset, FREE, ownKey);
        if (key == FREE || pointsTo(key, entry.spelling())) {
          MemorySegment count = MemorySegment.ofArray(new long[] {entry.count()});
          window.accumulate(owner, offset + COUNT_OFFSET, Op.SUM, Datatype.LONG, count);
          return;
        }
      }
    }

    private boolean pointsTo(long key, MemorySegment spelling) {
      int rank = (int) (key % ranks);
      long offset = key / ranks;
      if (offset + spelling.byteSize() > window.bytes(rank)) {
        return false;
      }
      MemorySegment found = MemorySegment.ofArray(new byte[(int) spelling.byteSize()]);
      window.get(rank, offset, found);
      window.flushLocal(rank);
      return found.mismatch(spelling) < 0;
    }

    /** Fetches every rank's part. The other ranks need do nothing. */
    List<Count> readAll() {
      MemorySegment[] parts = new MemorySegment[ranks];
      try (Arena arena = Arena.ofShared()) {
        try (Epoch _ = window.lockAll()) {
          for (int rank = 0; rank < ranks; rank++) {
            parts[rank] = arena.allocate(window.bytes(rank), Long.BYTES);
            window.get(rank, 0, parts[rank]);
          }
        }
        List<Count> counts = new ArrayList<>();
        for (MemorySegment part : parts) {
          for (long offset = 0; offset < slotsPerRank * SLOT_BYTES; offset += SLOT_BYTES) {
            long key = part.get(JAVA_LONG, offset);
            if (key != FREE) {
              String word = read(parts[(int) (key % ranks)], key / ranks);
              counts.add(new Count(word, part.get(JAVA_LONG, offset + COUNT_OFFSET)));
            }
          }
        }
        return counts;
      }
    }

    private static MemorySegment spell(String word) {
      byte[] bytes = word.getBytes(UTF_8);
      MemorySegment spelling = MemorySegment.ofArray(new byte[Integer.BYTES + bytes.length]);
      spelling.set(JAVA_INT_UNALIGNED, 0, bytes.length);
      MemorySegment.copy(bytes, 0, spelling, JAVA_BYTE, Integer.BYTES, bytes.length);
      return spelling;
    }

    private static String read(MemorySegment part, long offset) {
      int length = part.get(JAVA_INT_UNALIGNED, offset);
      return new String(part.asSlice(offset + Integer.BYTES, length).toArray(JAVA_BYTE), UTF_8);
    }

    @Override
    public void close() {
      window.close();
    }
  }
}

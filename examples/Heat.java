import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.oriel.Buffer;
import io.oriel.Communicator;
import io.oriel.Datatype;
import io.oriel.Epoch;
import io.oriel.Group;
import io.oriel.Job;
import io.oriel.Op;
import io.oriel.Window;
import io.oriel.WindowOptions;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Heat flow on a plate whose edges are held at zero: {@code bin/oriel run -n 4 examples/Heat.java}.
 *
 * <p>Each rank owns a square tile, with a halo of one cell around it. In every step it puts its
 * edges into its neighbours' halos, described by subarray types, and synchronises with those
 * neighbours alone. The plate starts as a sine wave, which keeps its shape and shrinks by a known
 * factor in each step, so every cell can be checked.
 */
public class Heat {
  private static final int TILE = 64;
  private static final int SIDE = TILE + 2;
  private static final int STEPS = 200;
  private static final double DIFFUSION = 0.2;
  private static final double TOLERANCE = 1e-12;

  /** The edge of this rank's tile that goes to a neighbour, and where it lands there. */
  private record Neighbour(int rank, Buffer edge, Datatype halo) {}

  private final Window window;
  private final MemorySegment cells;
  private final int tileRows;
  private final int tileColumns;
  private final int tileRow;
  private final int tileColumn;
  private final List<Neighbour> neighbours = new ArrayList<>();
  private final double[] next = new double[SIDE * SIDE];

  private Heat(Window window, int ranks) {
    this.window = window;
    cells = window.local();
    int rows = (int) Math.sqrt(ranks);
    while (ranks % rows != 0) {
      rows--;
    }
    tileRows = rows;
    tileColumns = ranks / rows;
    tileRow = window.rank() / tileColumns;
    tileColumn = window.rank() % tileColumns;
    meet(tileRow - 1, tileColumn, row(1), row(TILE + 1));
    meet(tileRow + 1, tileColumn, row(TILE), row(0));
    meet(tileRow, tileColumn - 1, column(1), column(TILE + 1));
    meet(tileRow, tileColumn + 1, column(TILE), column(0));
  }

  public static void main(String[] args) {
    Job.run(Heat::run);
  }

  private static void run(Communicator world) {
    long bytes = (long) SIDE * SIDE * Double.BYTES;
    try (Window window = world.allocateWindow(bytes, WindowOptions.named("plate"))) {
      double error = world.allReduce(Op.MAX, new Heat(window, world.size()).simulate());
      if (!(error < TOLERANCE)) {
        throw new IllegalStateException("a cell is off by " + error);
      }
      if (world.rank() == 0) {
        System.out.printf(
            Locale.ROOT, "heat ok on %s: %d steps, error %.1e%n", window.transport(), STEPS, error);
      }
    }
  }

  private static Datatype row(long index) {
    return box(new long[] {1, TILE}, new long[] {index, 1});
  }

  private static Datatype column(long index) {
    return box(new long[] {TILE, 1}, new long[] {1, index});
  }

  private static Datatype box(long[] lengths, long[] starts) {
    return Datatype.DOUBLE.subarray(new long[] {SIDE, SIDE}, lengths, starts);
  }

  private void meet(int row, int column, Datatype edge, Datatype halo) {
    if (row >= 0 && row < tileRows && column >= 0 && column < tileColumns) {
      neighbours.add(new Neighbour(row * tileColumns + column, Buffer.of(cells, 1, edge), halo));
    }
  }

  /** Returns the largest error in this rank's tile. */
  private double simulate() {
    Group group = window.group().include(neighbours.stream().mapToInt(Neighbour::rank).toArray());
    for (int y = 1; y <= TILE; y++) {
      for (int x = 1; x <= TILE; x++) {
        cells.setAtIndex(JAVA_DOUBLE, (long) y * SIDE + x, exact(y, x, 0));
      }
    }
    for (int step = 0; step < STEPS; step++) {
      exchangeHalos(group);
      diffuse();
    }
    double error = 0;
    for (int y = 1; y <= TILE; y++) {
      for (int x = 1; x <= TILE; x++) {
        error = Math.max(error, Math.abs(cell(y, x) - exact(y, x, STEPS)));
      }
    }
    return error;
  }

  private void exchangeHalos(Group group) {
    window.post(group);
    try (Epoch _ = window.start(group)) {
      for (Neighbour neighbour : neighbours) {
        window.put(neighbour.rank(), 0, 1, neighbour.halo(), neighbour.edge());
      }
    }
    window.await();
  }

  /** No neighbour writes here before the next post, so the halo can be overwritten. */
  private void diffuse() {
    for (int y = 1; y <= TILE; y++) {
      for (int x = 1; x <= TILE; x++) {
        double around = cell(y - 1, x) + cell(y + 1, x) + cell(y, x - 1) + cell(y, x + 1);
        next[y * SIDE + x] = cell(y, x) + DIFFUSION * (around - 4 * cell(y, x));
      }
    }
    cells.copyFrom(MemorySegment.ofArray(next));
  }

  private double cell(int y, int x) {
    return cells.getAtIndex(JAVA_DOUBLE, (long) y * SIDE + x);
  }

  private double exact(int y, int x, int step) {
    double angleY = Math.PI / (tileRows * TILE + 1);
    double angleX = Math.PI / (tileColumns * TILE + 1);
    double decay = 1 + DIFFUSION * (2 * Math.cos(angleY) + 2 * Math.cos(angleX) - 4);
    return Math.pow(decay, step)
        * Math.sin(angleY * (tileRow * TILE + y))
        * Math.sin(angleX * (tileColumn * TILE + x));
  }
}

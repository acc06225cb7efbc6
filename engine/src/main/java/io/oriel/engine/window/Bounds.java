package io.oriel.engine.window;

import io.oriel.Datatype;
import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.util.stream.LongStream;

/** What each rank exposes, so that an origin can check an access before it sends anything. */
final class Bounds {
  private final long[] sizes;
  private final int[] units;
  private final long[] limits;

  /** A dynamic window's offsets are addresses, which only the target can check. */
  Bounds(long[] sizes, int[] units, boolean dynamic) {
    this.sizes = sizes;
    this.units = units;
    this.limits = dynamic ? LongStream.of(sizes).map(_ -> Long.MAX_VALUE).toArray() : sizes;
  }

  long size(int rank) {
    return sizes[rank];
  }

  int unit(int rank) {
    return units[rank];
  }

  void checkRank(int rank) {
    if (rank < 0 || rank >= sizes.length) {
      throw noSuchRank(rank);
    }
  }

  /** The byte offset of an unbroken access. An empty one touches nothing, so it cannot overrun. */
  long locate(int target, long offset, long bytes) {
    long at = scale(target, offset, bytes);
    if (bytes > limits[target] - at && bytes != 0) {
      throw outside(target, offset, bytes + " bytes");
    }
    return at;
  }

  /** The byte offset of the first copy of the type. */
  long locate(int target, long offset, long count, Datatype type) {
    long bytes = count * type.size();
    if (bytes == 0 || type.map().isDense()) {
      return locate(target, offset, bytes);
    }
    long at = scale(target, offset, bytes);
    String what = count + " x " + type;
    try {
      long last = Math.addExact(at, Math.multiplyExact(count - 1, type.extent()));
      long first = Math.addExact(Math.min(at, last), type.map().firstByte());
      long end = Math.addExact(Math.max(at, last), type.map().endByte());
      if (first >= 0 && end <= limits[target]) {
        return at;
      }
      what += ", which spans bytes " + first + " to " + end + ",";
    } catch (ArithmeticException overflow) {
      what += ", whose span exceeds 64 bits,";
    }
    throw outside(target, offset, what);
  }

  private long scale(int target, long offset, long bytes) {
    int unit = units[target];
    if (offset < 0) {
      throw negative(target, offset);
    }
    if (unit == 1) {
      return offset;
    }
    if (Math.multiplyHigh(offset, unit) != 0 || offset * unit < 0) {
      throw outside(target, offset, bytes + " bytes");
    }
    return offset * unit;
  }

  private OrielException noSuchRank(int rank) {
    return new OrielException(
        ErrorClass.RANK,
        "the target is rank %d, but the ranks are 0 to %d".formatted(rank, sizes.length - 1));
  }

  private static OrielException negative(int target, long offset) {
    return new OrielException(
        ErrorClass.DISP, "the offset at rank %d is %d, below 0".formatted(target, offset));
  }

  private OrielException outside(int target, long offset, String what) {
    String unit = units[target] == 1 ? "" : " (in units of " + units[target] + " bytes)";
    return new OrielException(
        ErrorClass.RMA_RANGE,
        "%s at offset %d%s do not fit the %d bytes of rank %d"
            .formatted(what, offset, unit, limits[target], target));
  }
}

package io.oriel.engine.message;

import io.oriel.Buffer;
import io.oriel.Element;
import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.Messaging;
import io.oriel.Op;
import io.oriel.OrielException;
import io.oriel.Status;
import io.oriel.engine.memory.Reductions;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.wire.Agreement;
import io.oriel.engine.wire.JobState;
import io.oriel.spi.Call;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Collective algorithms over messages, in O(log p) rounds except for long all-to-alls. Arguments
 * have been checked. A message's tag names its step, so ranks that disagree on the call or the size
 * are noticed; that fails the job, since the others would wait for ever. Without the lock.
 */
public final class Collectives {
  /** Up to this block size, an all-to-all trades more bytes for fewer rounds. */
  private static final long SHORT_BLOCK_BYTES = 256;

  private final Endpoint endpoint;
  private final JobState job;
  private final int rank;
  private final int size;

  public Collectives(Endpoint user, JobState job) {
    this.endpoint = user.forCollectives();
    this.job = job;
    this.rank = user.rank();
    this.size = user.size();
  }

  public void barrier() {
    Step step = endpoint.begin(Call.BARRIER, Step.NO_ROOT);
    for (int distance = 1; distance < size; distance *= 2) {
      exchange(step, ahead(distance), Segments.EMPTY, ahead(-distance), Segments.EMPTY);
    }
  }

  /** Down a binomial tree. */
  public void broadcast(Call call, int root, MemorySegment buffer) {
    Step step = endpoint.begin(call, root);
    int place = place(root);
    if (place > 0) {
      receive(step, ahead(-span(place)), buffer);
    }
    for (int distance = span(place) / 2; distance > 0; distance /= 2) {
      if (place + distance < size) {
        send(step, ahead(distance), buffer);
      }
    }
  }

  /** Up a binomial tree, so the order of combination depends only on the size and the root. */
  public void reduce(
      Call call, int root, Op op, Element element, MemorySegment input, MemorySegment result) {
    Step step = endpoint.begin(call, root);
    int place = place(root);
    long bytes = input.byteSize();
    MemorySegment partial = input;
    if (place == 0 || subtree(place) > 1) {
      partial = (place == 0 ? result : Segments.temporary(bytes)).copyFrom(input);
      MemorySegment incoming = Segments.temporary(size == 1 ? 0 : bytes);
      for (int distance = 1; distance < subtree(place); distance *= 2) {
        receive(step, ahead(distance), incoming);
        Reductions.apply(op, element, partial, 0, incoming, 0, bytes);
      }
    }
    if (place > 0) {
      send(step, ahead(-span(place)), partial);
    }
  }

  public void gather(int root, MemorySegment input, MemorySegment result) {
    Step step = endpoint.begin(Call.GATHER, root);
    int place = place(root);
    long block = input.byteSize();
    MemorySegment gathered = Segments.temporary(subtree(place) * block).copyFrom(input);
    for (int distance = 1; distance < subtree(place); distance *= 2) {
      receive(step, ahead(distance), childPart(gathered, place, distance, block));
    }
    if (place > 0) {
      send(step, ahead(-span(place)), gathered);
    } else {
      rotate(gathered, result, root * block);
    }
  }

  public void scatter(int root, MemorySegment input, MemorySegment result) {
    Step step = endpoint.begin(Call.SCATTER, root);
    int place = place(root);
    long block = result.byteSize();
    MemorySegment parts = Segments.temporary(subtree(place) * block);
    if (place > 0) {
      receive(step, ahead(-span(place)), parts);
    } else {
      rotate(input, parts, (size - root) * block);
    }
    for (int distance = span(place) / 2; distance > 0; distance /= 2) {
      if (place + distance < size) {
        send(step, ahead(distance), childPart(parts, place, distance, block));
      }
    }
    result.copyFrom(parts.asSlice(0, block));
  }

  /** Bruck's: each round doubles the blocks held, which start at this rank's own. */
  public void allGather(MemorySegment input, MemorySegment result) {
    Step step = endpoint.begin(Call.ALL_GATHER, Step.NO_ROOT);
    long block = input.byteSize();
    MemorySegment held = Segments.temporary(size * block).copyFrom(input);
    for (int have = 1; have < size; have *= 2) {
      long bytes = Math.min(have, size - have) * block;
      MemorySegment next = held.asSlice(have * block, bytes);
      exchange(step, ahead(-have), held.asSlice(0, bytes), ahead(have), next);
    }
    rotate(held, result, rank * block);
  }

  public Agreement agreement(Call call) {
    return own -> allGather(call, own);
  }

  /** As the user's, for the engine's own notes of any length. */
  private List<byte[]> allGather(Call call, byte[] own) {
    Step step = endpoint.begin(call, Step.NO_ROOT);
    return NoteGathering.allGather(
        rank,
        size,
        own,
        (destination, notes, source) -> {
          Reception receive = new Reception(source, Messaging.ANY_TAG, null, true);
          endpoint.exchange(destination, step.tag(), notes, receive);
          check(step, receive, receive.status().bytes());
          return receive.landing();
        });
  }

  /**
   * Among some of the ranks, this one included, in their group's order. It is no step in the
   * sequence of collectives, which the other ranks go on with meanwhile.
   */
  public Agreement agreementAmong(Group members, int tag) {
    Group all = endpoint.group();
    int place = members.rankOfWorldRank(all.worldRank(rank));
    return own ->
        NoteGathering.allGather(
            place,
            members.size(),
            own,
            (destination, notes, source) ->
                endpoint.exchangeAside(
                    all.rankOfWorldRank(members.worldRank(destination)),
                    tag,
                    notes,
                    all.rankOfWorldRank(members.worldRank(source))));
  }

  public void allToAll(MemorySegment input, MemorySegment result) {
    Step step = endpoint.begin(Call.ALL_TO_ALL, Step.NO_ROOT);
    long block = input.byteSize() / size;
    // Block d is for the rank d ahead. The copy also lets the input and result overlap.
    MemorySegment blocks = Segments.temporary(input.byteSize());
    rotate(input, blocks, (size - rank) * block);
    // Every rank takes part in the first round of either algorithm, so a wrong size is noticed.
    if (block <= SHORT_BLOCK_BYTES) {
      forwardByBits(step, blocks, block);
    }
    for (int distance = 0; distance < size; distance++) {
      MemorySegment outgoing = blocks.asSlice(distance * block, block);
      MemorySegment incoming = result.asSlice(ahead(-distance) * block, block);
      if (distance == 0 || block <= SHORT_BLOCK_BYTES) {
        incoming.copyFrom(outgoing);
      } else {
        exchange(step, ahead(distance), outgoing, ahead(-distance), incoming);
      }
    }
  }

  /** Bruck's: block d travels d ranks, one bit of d per round. */
  private void forwardByBits(Step step, MemorySegment blocks, long block) {
    MemorySegment outgoing = Segments.temporary(blocks.byteSize());
    MemorySegment incoming = Segments.temporary(blocks.byteSize());
    for (int bit = 1; bit < size; bit *= 2) {
      int mask = bit;
      int[] moving = IntStream.range(0, size).filter(distance -> (distance & mask) != 0).toArray();
      for (int i = 0; i < moving.length; i++) {
        MemorySegment.copy(blocks, moving[i] * block, outgoing, i * block, block);
      }
      long bytes = moving.length * block;
      exchange(
          step, ahead(bit), outgoing.asSlice(0, bytes), ahead(-bit), incoming.asSlice(0, bytes));
      for (int i = 0; i < moving.length; i++) {
        MemorySegment.copy(incoming, i * block, blocks, moving[i] * block, block);
      }
    }
  }

  /** Byte i of the source becomes byte i + shift of the destination, modulo their size. */
  private static void rotate(MemorySegment from, MemorySegment to, long shift) {
    long rest = from.byteSize() - shift;
    MemorySegment.copy(from, 0, to, shift, rest);
    MemorySegment.copy(from, rest, to, 0, shift);
  }

  private MemorySegment childPart(MemorySegment parts, int place, int distance, long block) {
    return parts.asSlice(distance * block, subtree(place + distance) * block);
  }

  private int ahead(int distance) {
    return Math.floorMod(rank + distance, size);
  }

  /** This rank's place in a tree whose root has place 0. */
  private int place(int root) {
    return ahead(-root);
  }

  /** The distance to the parent, and a bound on the subtree. */
  private int span(int place) {
    return place > 0 ? Integer.lowestOneBit(place) : 2 * Integer.highestOneBit(size);
  }

  private int subtree(int place) {
    return Math.min(span(place), size - place);
  }

  private void send(Step step, int destination, MemorySegment data) {
    endpoint.send(destination, step.tag(), data);
  }

  private void receive(Step step, int source, MemorySegment buffer) {
    Reception receive = new Reception(source, Messaging.ANY_TAG, Buffer.of(buffer), true);
    endpoint.receive(receive, null, true);
    check(step, receive, buffer.byteSize());
  }

  private void exchange(
      Step step, int destination, MemorySegment data, int source, MemorySegment buffer) {
    Reception receive = new Reception(source, Messaging.ANY_TAG, Buffer.of(buffer), true);
    endpoint.exchange(destination, step.tag(), data, receive);
    check(step, receive, buffer.byteSize());
  }

  private void check(Step step, Reception receive, long bytes) {
    Status status = receive.status();
    if (status.tag() == step.tag() && status.bytes() == bytes) {
      receive.collect();
      return;
    }
    int self = endpoint.group().worldRank(rank);
    int other = endpoint.group().worldRank(status.source());
    String problem =
        status.tag() == step.tag()
            ? "ranks %d and %d gave %s different sizes (%d bytes were expected, and %d came)"
                .formatted(self, other, step.call().methodName(), bytes, status.bytes())
            : step.contrast(self, other, status.tag());
    job.fail(self, problem);
    throw new OrielException(ErrorClass.NOT_SAME, problem);
  }
}

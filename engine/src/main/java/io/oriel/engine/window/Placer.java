package io.oriel.engine.window;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.Flavor;
import io.oriel.OrielException;
import io.oriel.WindowOptions;
import io.oriel.engine.memory.NativeMemory;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.rma.Agent;
import io.oriel.engine.rma.Component;
import io.oriel.engine.rma.DirectComponent;
import io.oriel.engine.rma.ExposedMemory;
import io.oriel.engine.rma.LockOrder;
import io.oriel.engine.rma.MappedComponent;
import io.oriel.engine.rma.MappedTallies;
import io.oriel.engine.rma.MessageComponent;
import io.oriel.engine.rma.Peers;
import io.oriel.engine.rma.Scratch;
import io.oriel.engine.rma.Signals;
import io.oriel.engine.rma.Tallies;
import io.oriel.engine.rma.TicketLocking;
import io.oriel.engine.rma.WindowTable;
import io.oriel.engine.wire.Agreement;
import io.oriel.engine.wire.Agreement.Refusal;
import io.oriel.engine.wire.Note;
import io.oriel.spi.MappedMemory;
import io.oriel.spi.RemoteMemory;
import io.oriel.spi.UnavailableException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One collective attempt to place a window on one lane. Each way ends in an agreement made after
 * this rank's parts are installed, so that no frame arrives before they are. Without the lock.
 */
final class Placer {
  private static final long PAGE_BYTES = 4096;
  private static final long CONTROL_BYTES = TicketLocking.CONTROL_BYTES;

  private final Plan plan;
  private final Peers peers;
  private final Agreement agreement;
  private final Holdings holdings;
  private final LockOrder lockOrder;
  private final Scratch scratch;
  private final WindowTable table;
  private final Runnable release;

  /** What precedes a rank's mapped memory: its control words and tallies, in whole pages. */
  private final long headBytes;

  private MemorySegment local;
  private @Nullable Placement placed;

  /** The action runs once all ranks have closed the window. */
  Placer(
      Plan plan,
      Peers peers,
      Agreement agreement,
      Holdings holdings,
      Windows.Shared shared,
      Runnable release) {
    this.plan = plan;
    this.peers = peers;
    this.agreement = agreement;
    this.holdings = holdings;
    this.lockOrder = shared.lockOrder();
    this.scratch = shared.scratch();
    this.table = shared.table();
    this.release = release;
    this.headBytes =
        CONTROL_BYTES + Math.ceilDiv(MappedTallies.bytes(plan.size()), PAGE_BYTES) * PAGE_BYTES;
    this.local = plan.given();
  }

  Placement place(Optional<MappedMemory> mapped) throws Refusal {
    Optional<RemoteMemory> remote = peers.lane().transport().remoteMemory();
    if (mapped.isPresent() && plan.flavor() == Flavor.ALLOCATED) {
      return mapEach(mapped.get());
    }
    if (remote.isPresent()
        && plan.flavor() != Flavor.DYNAMIC
        && plan.all(Plan.Member::registrable)) {
      return register(remote.get());
    }
    return finish(
        () -> {
          allocate();
          install(peers.lane().name(), new Tallies(peers), agents -> agents);
        });
  }

  /** Rank 0 makes one mapping: every rank's control words, and then every rank's memory. */
  Placement share(String transport, MappedMemory mapped) throws Refusal {
    long alignment = plan.hints().isSet(Hints.NONCONTIGUOUS) ? PAGE_BYTES : 1;
    long[] starts = new long[plan.size() + 1];
    starts[0] = plan.size() * headBytes;
    for (int rank = 0; rank < plan.size(); rank++) {
      starts[rank + 1] =
          padded(starts[rank], Math.ceilDiv(plan.bytes(rank), alignment) * alignment);
    }
    return map(
        mapped,
        plan.rank() == 0 ? starts[plan.size()] : 0,
        (own, descriptors) -> {
          MemorySegment all =
              plan.rank() == 0 ? own : open(mapped, descriptors.getFirst(), ErrorClass.RMA_SHARED);
          installMapped(
              transport,
              rank -> all.asSlice(rank * headBytes, headBytes),
              rank -> all.asSlice(starts[rank], plan.bytes(rank)));
        });
  }

  /** Each rank makes a mapping: its control words, and then its memory. */
  private Placement mapEach(MappedMemory mapped) throws Refusal {
    return map(
        mapped,
        padded(headBytes, plan.bytes(plan.rank())),
        (own, descriptors) -> {
          List<MemorySegment> all = new ArrayList<>();
          for (int rank = 0; rank < plan.size(); rank++) {
            all.add(
                rank == plan.rank() ? own : open(mapped, descriptors.get(rank), ErrorClass.NO_MEM));
          }
          installMapped(
              peers.lane().name(),
              rank -> all.get(rank).asSlice(0, headBytes),
              rank -> all.get(rank).asSlice(headBytes, plan.bytes(rank)));
        });
  }

  private Placement map(
      MappedMemory mapped, long ownBytes, BiConsumer<MemorySegment, List<byte[]>> mapAndInstall)
      throws Refusal {
    List<MappedMemory.Offer> offers = new ArrayList<>(1);
    try {
      List<Note.Reader> notes =
          agreement.agree(
              note -> {
                try {
                  if (ownBytes > 0) {
                    offers.add(mapped.create(ownBytes, holdings.arena()));
                  }
                } catch (UnavailableException e) {
                  throw unavailable(ErrorClass.NO_MEM, e);
                }
                note.bytes(offers.isEmpty() ? new byte[0] : offers.getFirst().descriptor());
              });
      MemorySegment own = offers.isEmpty() ? Segments.EMPTY : offers.getFirst().memory();
      List<byte[]> descriptors = notes.stream().map(Note.Reader::bytes).toList();
      return finish(() -> mapAndInstall.accept(own, descriptors));
    } finally {
      offers.forEach(MappedMemory.Offer::close);
    }
  }

  private MemorySegment open(MappedMemory mapped, byte[] descriptor, ErrorClass onFailure) {
    try {
      return mapped.map(descriptor, holdings.arena());
    } catch (UnavailableException e) {
      throw unavailable(onFailure, e);
    }
  }

  private void installMapped(
      String transport, IntFunction<MemorySegment> control, IntFunction<MemorySegment> memory) {
    MemorySegment[] controls = perRank(control);
    MemorySegment[] memories = perRank(memory);
    local = memories[plan.rank()];
    Tallies tallies =
        new MappedTallies(peers, perRank(rank -> controls[rank].asSlice(CONTROL_BYTES)));
    install(transport, tallies, _ -> new MappedComponent(peers, controls, memories));
  }

  private MemorySegment[] perRank(IntFunction<MemorySegment> part) {
    return IntStream.range(0, plan.size()).mapToObj(part).toArray(MemorySegment[]::new);
  }

  private Placement register(RemoteMemory remote) throws Refusal {
    List<Note.Reader> notes = agreement.agree(note -> registerOwn(remote, note));
    boolean nicAccumulates = !plan.hints().isSet(WindowOptions.ACCUMULATE_ON_TARGET);
    Function<Note.Reader, DirectComponent.Target> target =
        note ->
            new DirectComponent.Target(
                remote.region(note.bytes()), remote.region(note.bytes()), note.number());
    return finish(
        () ->
            install(
                peers.lane().name(),
                new Tallies(peers),
                agents ->
                    new DirectComponent(
                        peers,
                        remote,
                        notes.stream().map(target).toList(),
                        agents,
                        scratch,
                        nicAccumulates)));
  }

  private void registerOwn(RemoteMemory remote, Note.Writer note) {
    allocate();
    MemorySegment words = holdings.arena().allocate(CONTROL_BYTES, PAGE_BYTES);
    peers.progress().enter();
    try {
      byte[] control = holdings.register(remote, words).descriptor();
      note.bytes(local.byteSize() == 0 ? control : holdings.register(remote, local).descriptor());
      note.bytes(control).number(local.address());
    } catch (UnavailableException e) {
      throw unavailable(ErrorClass.NO_MEM, e);
    } finally {
      peers.progress().exit();
    }
  }

  private void allocate() {
    if (plan.flavor() == Flavor.ALLOCATED) {
      local = NativeMemory.allocate(plan.bytes(plan.rank()), holdings.arena());
    }
  }

  private void install(
      String transport, Tallies tallies, Function<MessageComponent, Component> component) {
    boolean dynamic = plan.flavor() == Flavor.DYNAMIC;
    ExposedMemory exposed =
        dynamic
            ? new ExposedMemory()
            : ExposedMemory.of(plan.flavor() == Flavor.CREATED ? local : Segments.unchecked(local));
    MessageComponent agents = new MessageComponent(peers, lockOrder, scratch, dynamic);
    WindowTable.Parts parts =
        new WindowTable.Parts(
            peers, new Agent(peers, exposed), agents, new Signals(peers, tallies, release));
    peers.progress().enter();
    try {
      placed = new Placement(transport, local, exposed, component.apply(agents), parts);
      table.install(plan.each(Plan.Member::id)[plan.rank()], parts);
    } finally {
      peers.progress().exit();
    }
  }

  private Placement finish(Runnable lastStep) throws Refusal {
    agreement.agree(_ -> lastStep.run());
    return requireNonNull(placed);
  }

  /** A sum that saturates, so that an absurd size is refused as too large. */
  private static long padded(long start, long bytes) {
    return bytes < 0 || start + bytes < 0 ? Long.MAX_VALUE : start + bytes;
  }

  private static OrielException unavailable(ErrorClass errorClass, UnavailableException cause) {
    return new OrielException(errorClass, requireNonNull(cause.getMessage()), cause);
  }
}

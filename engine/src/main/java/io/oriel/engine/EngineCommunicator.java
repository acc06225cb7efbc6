package io.oriel.engine;

import io.oriel.Communicator;
import io.oriel.ErrorClass;
import io.oriel.ErrorHandler;
import io.oriel.Flavor;
import io.oriel.Group;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.engine.call.Calls;
import io.oriel.engine.call.Observers;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.message.Endpoint;
import io.oriel.engine.wire.Agreement;
import io.oriel.engine.wire.Note;
import io.oriel.spi.Call;
import io.oriel.spi.Observer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** A communicator's identity, and the making of windows and other communicators from it. */
final class EngineCommunicator extends CollectiveCalls {
  private record Applicant(int rank, int color, int key, int context) {}

  private final Rank self;
  private final Observers observers;
  private final boolean isWorld;

  EngineCommunicator(
      Rank self, Endpoint endpoint, String name, Observers observers, boolean isWorld) {
    super(
        self,
        endpoint,
        new Calls(
            "communicator",
            name,
            endpoint.group(),
            endpoint.rank(),
            self.progress().job(),
            observers,
            Observer::communicatorOpened));
    this.self = self;
    this.observers = observers;
    this.isWorld = isWorld;
  }

  @Override
  public int rank() {
    return endpoint.rank();
  }

  @Override
  public int size() {
    return endpoint.size();
  }

  @Override
  public Group group() {
    return endpoint.group();
  }

  @Override
  public String name() {
    return calls.name();
  }

  @Override
  public void setName(String name) {
    run(Call.SET_NAME, () -> calls.rename(name));
  }

  @Override
  public ErrorHandler errorHandler() {
    return calls.handler();
  }

  @Override
  public void setErrorHandler(ErrorHandler handler) {
    run(Call.SET_ERROR_HANDLER, () -> calls.setHandler(handler));
  }

  @Override
  public Window allocateWindow(long bytes, WindowOptions options) {
    return window(Call.ALLOCATE_WINDOW, Flavor.ALLOCATED, bytes, Segments.EMPTY, options);
  }

  @Override
  public Window allocateSharedWindow(long bytes, WindowOptions options) {
    return window(Call.ALLOCATE_SHARED_WINDOW, Flavor.SHARED, bytes, Segments.EMPTY, options);
  }

  @Override
  public Window createWindow(MemorySegment memory, WindowOptions options) {
    return window(Call.CREATE_WINDOW, Flavor.CREATED, memory.byteSize(), memory, options);
  }

  @Override
  public Window createDynamicWindow(WindowOptions options) {
    WindowOptions inBytes = options.withDisplacementUnit(1);
    return window(Call.CREATE_DYNAMIC_WINDOW, Flavor.DYNAMIC, 0, Segments.EMPTY, inBytes);
  }

  @Override
  public Communicator dup() {
    return get(Call.DUP, () -> divide(Call.DUP, () -> 0, rank()));
  }

  @Override
  public Communicator split(int color, int key) {
    return get(Call.SPLIT, () -> divide(Call.SPLIT, () -> color, key));
  }

  @Override
  public Communicator splitByHost() {
    int host = self.hosts().get(group().worldRank(rank()));
    return get(Call.SPLIT_BY_HOST, () -> divide(Call.SPLIT_BY_HOST, () -> host, rank()));
  }

  /** Disjoint groups differ in their first member. Ranks in no group form one that they drop. */
  @Override
  public Optional<Communicator> create(Group group) {
    OptionalInt place = group().translate(rank(), group);
    return get(
        Call.CREATE,
        () -> {
          EngineCommunicator created =
              divide(
                  Call.CREATE,
                  () -> {
                    checkWithin(group);
                    return place.isPresent() ? group.worldRank(0) : -1;
                  },
                  place.orElse(0));
          if (place.isPresent()) {
            return Optional.of(created);
          }
          created.discard();
          created.calls.closed();
          return Optional.empty();
        });
  }

  @Override
  public Communicator createGroup(Group group, int tag) {
    return get(
        Call.CREATE_GROUP,
        () -> {
          checkTag(tag);
          checkWithin(group);
          int worldRank = group().worldRank(rank());
          if (!group.containsWorldRank(worldRank)) {
            throw new OrielException(
                ErrorClass.GROUP,
                "the caller, world rank %d, is not in %s".formatted(worldRank, group));
          }
          return derive(group, group.rankOfWorldRank(worldRank), openAmong(group, tag));
        });
  }

  @Override
  public void free() {
    run(
        Call.FREE,
        () -> {
          if (isWorld) {
            throw new OrielException(ErrorClass.COMM, "the world cannot be freed");
          }
          discard();
        });
    calls.closed();
  }

  private void discard() {
    markFreed();
    self.closeContext(endpoint.context());
  }

  private Window window(
      Call call, Flavor flavor, long bytes, MemorySegment given, WindowOptions options) {
    Agreement agreement = collectives.agreement(call);
    return get(
        call,
        () -> self.windows().create(endpoint, agreement, observers, flavor, bytes, given, options));
  }

  /** If the color cannot be had on any rank, all ranks get that error. */
  private EngineCommunicator divide(Call call, IntSupplier color, int key) {
    int context = self.openContext();
    List<Note.Reader> notes;
    try {
      notes =
          collectives
              .agreement(call)
              .require(note -> note.number(color.getAsInt()).number(key).number(context));
    } catch (OrielException e) {
      self.closeContext(context);
      throw e;
    }
    List<Applicant> all = new ArrayList<>();
    for (Note.Reader note : notes) {
      all.add(new Applicant(all.size(), note.integer(), note.integer(), note.integer()));
    }
    Applicant own = all.get(rank());
    List<Applicant> members =
        all.stream()
            .filter(applicant -> applicant.color == own.color)
            .sorted(Comparator.comparingInt(Applicant::key))
            .toList();
    return derive(
        group().include(members.stream().mapToInt(Applicant::rank).toArray()),
        members.indexOf(own),
        members.stream().mapToInt(Applicant::context).toArray());
  }

  /** Each member's id for a new context. */
  private int[] openAmong(Group group, int tag) {
    int context = self.openContext();
    try {
      List<Note.Reader> notes =
          collectives
              .agreementAmong(group, tag)
              .require(note -> note.number(group.hashCode()).number(context));
      if (!notes.stream().allMatch(note -> note.integer() == group.hashCode())) {
        throw new OrielException(
            ErrorClass.NOT_SAME,
            "a member of %s gave another group with tag %d".formatted(group, tag));
      }
      return notes.stream().mapToInt(Note.Reader::integer).toArray();
    } catch (OrielException e) {
      self.closeContext(context);
      throw e;
    }
  }

  private EngineCommunicator derive(Group group, int rank, int[] contexts) {
    Endpoint derived = self.endpoint(group, rank, contexts);
    EngineCommunicator created = new EngineCommunicator(self, derived, "unnamed", observers, false);
    created.calls.setHandler(calls.handler());
    return created;
  }

  private void checkWithin(Group group) {
    Group outsiders = group.difference(group());
    if (outsiders.size() > 0) {
      throw new OrielException(
          ErrorClass.GROUP,
          "world rank %d is not in the communicator".formatted(outsiders.worldRank(0)));
    }
  }

  private <T> T get(Call call, Supplier<T> body) {
    return calls.get(
        call,
        () -> {
          checkUsable();
          return body.get();
        });
  }

  private void run(Call call, Runnable body) {
    calls.run(
        call,
        () -> {
          checkUsable();
          body.run();
        });
  }
}

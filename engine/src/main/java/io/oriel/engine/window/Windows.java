package io.oriel.engine.window;

import io.oriel.ErrorClass;
import io.oriel.Flavor;
import io.oriel.Group;
import io.oriel.OrielException;
import io.oriel.Window;
import io.oriel.WindowOptions;
import io.oriel.engine.call.Calls;
import io.oriel.engine.call.Futures;
import io.oriel.engine.call.Observers;
import io.oriel.engine.memory.Segments;
import io.oriel.engine.message.Collectives;
import io.oriel.engine.message.Endpoint;
import io.oriel.engine.message.Messenger;
import io.oriel.engine.rma.LockOrder;
import io.oriel.engine.rma.Peers;
import io.oriel.engine.rma.Scratch;
import io.oriel.engine.rma.WindowTable;
import io.oriel.engine.wire.Agreement;
import io.oriel.engine.wire.Agreement.Refusal;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Routes;
import io.oriel.spi.Call;
import io.oriel.spi.MappedMemory;
import io.oriel.spi.WindowInfo;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates a rank's windows on the first transport that serves all their ranks, and ends them. */
public final class Windows {
  /** What a rank's windows have in common. */
  public record Shared(
      Progress progress,
      Routes routes,
      Messenger messenger,
      WindowTable table,
      LockOrder lockOrder,
      Scratch scratch,
      Futures futures) {}

  /** The memory of shared windows, whichever transports the job allows. */
  public record Sharing(String transport, MappedMemory memory) {}

  private static final Logger LOG = LoggerFactory.getLogger(Windows.class);

  /** A window's resources, from its reservation until all ranks have closed it. */
  private final class Life {
    final int id = shared.table.reserve();
    final int context = shared.messenger.openContext();
    final Holdings holdings = new Holdings();
    volatile @Nullable EngineWindow window;

    /** Under the lock. */
    void end() {
      shared.table.remove(id);
      shared.messenger.closeContext(context);
      holdings.release();
      lives.remove(this);
    }
  }

  private final Shared shared;
  private final Progress progress;
  private final List<Candidate> candidates;
  private final Sharing sharing;
  private final Set<Life> lives = new LinkedHashSet<>();
  private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();

  public Windows(Shared shared, List<Candidate> candidates, Sharing sharing) {
    this.shared = shared;
    this.progress = shared.progress;
    this.candidates = candidates;
    this.sharing = sharing;
  }

  /** Collective. {@code given} is the memory of a created window, and otherwise empty. */
  public Window create(
      Endpoint ranks,
      Agreement agreement,
      Observers observers,
      Flavor flavor,
      long bytes,
      MemorySegment given,
      WindowOptions options) {
    Life life = begin();
    try {
      List<Plan.Member> members =
          agreement
              .require(note -> member(life, ranks.group(), bytes, given, options).write(note))
              .stream()
              .map(Plan.Member::read)
              .toList();
      Plan plan = new Plan(flavor, ranks, given, new Hints(options.info()), members);
      Map<String, String> refusals = new LinkedHashMap<>();
      Placement placement = place(life, plan, options.name(), agreement, refusals);
      reportFallback(plan, options.name(), placement, refusals, observers);
      EngineWindow window = assemble(plan, options.name(), placement, refusals, observers);
      life.window = window;
      return window;
    } catch (OrielException e) {
      ifRunning(life::end);
      throw e;
    }
  }

  /** Collective: closes what this rank left open, and waits until its peers have too. */
  public void closeAll() {
    List<EngineWindow> open = new ArrayList<>();
    ifRunning(() -> lives.forEach(life -> Optional.ofNullable(life.window).ifPresent(open::add)));
    open.forEach(EngineWindow::close);
    open.forEach(EngineWindow::awaitRelease);
  }

  /** Under the lock, once the job has ended and its transports have closed. */
  public void abandonAll() {
    for (Life life : lives) {
      EngineWindow window = life.window;
      // Otherwise its creator may still be using the memory, and the process is ending anyway.
      if (window != null) {
        window.abandon();
        life.holdings.releaseMemory();
      }
    }
    lives.clear();
  }

  private Life begin() {
    progress.enter();
    try {
      Life life = new Life();
      lives.add(life);
      return life;
    } finally {
      progress.exit();
    }
  }

  private Plan.Member member(
      Life life, Group group, long bytes, MemorySegment given, WindowOptions options) {
    if (bytes < 0) {
      throw new OrielException(ErrorClass.SIZE, "the size is " + bytes + ", below 0");
    }
    if (options.displacementUnit() < 1) {
      throw new OrielException(
          ErrorClass.DISP, "the displacement unit is " + options.displacementUnit() + ", below 1");
    }
    Segments.checkExposable(given);
    Hints hints = new Hints(options.info());
    return new Plan.Member(
        life.id,
        life.context,
        bytes,
        options.displacementUnit(),
        hints.isSet(WindowOptions.NO_LOCKS),
        hints.isSet(WindowOptions.ACCUMULATE_ON_TARGET),
        hints.isSet(Hints.NONCONTIGUOUS),
        given.byteSize() == 0 || Segments.isPermanent(given),
        shared.routes.reachingAll(group).stream().map(Lane::name).toList());
  }

  private Placement place(
      Life life, Plan plan, String name, Agreement agreement, Map<String, String> refusals) {
    for (Candidate candidate : candidates) {
      switch (candidate) {
        case Candidate.Refused refused -> refusals.put(refused.name(), refused.reason());
        case Candidate.Open open when !reachesAll(plan, open.name()) ->
            refusals.put(open.name(), "it does not reach all of the window's ranks");
        case Candidate.Open(Lane lane, Optional<MappedMemory> mapped) -> {
          int[] ids = plan.each(Plan.Member::id);
          Peers peers = new Peers(name, plan.group(), plan.rank(), ids, lane, progress);
          Placer placer = new Placer(plan, peers, agreement, life.holdings, shared, life::end);
          try {
            if (plan.flavor() != Flavor.SHARED) {
              return placer.place(mapped);
            }
            refusals.clear();
            return placer.share(sharing.transport, sharing.memory);
          } catch (Refusal refusal) {
            if (plan.flavor() == Flavor.SHARED) {
              throw refusal.asError();
            }
            refusals.put(lane.name(), refusal.reason());
            ifRunning(life.holdings::release);
          }
        }
      }
    }
    throw new OrielException(
        ErrorClass.NO_MEM, "no allowed transport can hold the window. " + describe(refusals));
  }

  /** Refusals that hold for the whole job were reported when it started. */
  private void reportFallback(
      Plan plan, String name, Placement placed, Map<String, String> refusals, Observers observers) {
    refusals.forEach(
        (transport, reason) -> {
          if (reachesAll(plan, transport)) {
            observers.tell(observer -> observer.fellBack(transport, reason));
            if (plan.rank() == 0 && warnedOf.add(transport)) {
              LOG.warn(
                  "window \"{}\" uses {}, not {}: {}", name, placed.transport(), transport, reason);
            }
          }
        });
  }

  private EngineWindow assemble(
      Plan plan,
      String name,
      Placement placement,
      Map<String, String> refusals,
      Observers observers) {
    Endpoint endpoint =
        new Endpoint(
            shared.messenger,
            progress,
            shared.routes,
            plan.group(),
            plan.rank(),
            plan.each(Plan.Member::context));
    Agreement agreement = new Collectives(endpoint, progress.job()).agreement(Call.SET_INFO);
    long bytes = placement.local().byteSize();
    Calls calls =
        new Calls(
            "window",
            name,
            plan.group(),
            plan.rank(),
            progress.job(),
            observers,
            (observer, current) ->
                observer.windowOpened(
                    new WindowInfo(current, placement.transport(), plan.flavor(), bytes)));
    WindowTable.Parts parts = placement.parts();
    Epochs epochs =
        new Epochs(
            parts.peers(),
            placement.component(),
            parts.signals(),
            shared.lockOrder,
            plan.noLocks());
    return new EngineWindow(plan, placement, refusals, agreement, calls, epochs, shared.futures);
  }

  private static boolean reachesAll(Plan plan, String transport) {
    return plan.all(member -> member.reaching().contains(transport));
  }

  /** As "rdma: reason; tcp: reason". */
  public static String describe(Map<String, String> refusals) {
    return refusals.entrySet().stream()
        .map(refusal -> refusal.getKey() + ": " + refusal.getValue())
        .collect(Collectors.joining("; "));
  }

  private void ifRunning(Runnable action) {
    progress.lock().lock();
    try {
      if (progress.job().isRunning()) {
        action.run();
      }
    } finally {
      progress.exit();
    }
  }
}

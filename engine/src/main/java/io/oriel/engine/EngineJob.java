package io.oriel.engine;

import static java.util.Objects.requireNonNull;

import io.oriel.Communicator;
import io.oriel.ErrorClass;
import io.oriel.Group;
import io.oriel.Job;
import io.oriel.OrielException;
import io.oriel.engine.call.Futures;
import io.oriel.engine.call.Observers;
import io.oriel.engine.message.Endpoint;
import io.oriel.engine.message.Messenger;
import io.oriel.engine.rma.LockOrder;
import io.oriel.engine.rma.Scratch;
import io.oriel.engine.rma.WindowTable;
import io.oriel.engine.window.Windows;
import io.oriel.engine.wire.Agreement;
import io.oriel.engine.wire.FrameHandler;
import io.oriel.engine.wire.IdlePolicy;
import io.oriel.engine.wire.JobState;
import io.oriel.engine.wire.Lane;
import io.oriel.engine.wire.Note;
import io.oriel.engine.wire.Progress;
import io.oriel.engine.wire.Routes;
import io.oriel.engine.wire.Wait;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.Observer;
import io.oriel.spi.RankInfo;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import io.oriel.spi.Statistic;
import io.oriel.spi.TransportContext;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One rank's life: start-up with its peers, and an orderly or abrupt end. */
final class EngineJob implements Job {
  /** A rank's host, and the cores that it may use there. */
  private record Seat(String address, BigInteger cores) {}

  private static final Logger LOG = LoggerFactory.getLogger(EngineJob.class);

  private final ControlPlane control;
  private final JobState state;
  private final Runnable onRelease;
  private final Transports transports = new Transports();
  private final AtomicBoolean finishing = new AtomicBoolean();
  private final AtomicBoolean released = new AtomicBoolean();

  // Set during start, before the job is handed to the program.
  private Observers observers = Observers.NONE;
  private @Nullable Rank rank;
  private @Nullable Communicator world;
  private @Nullable Communicator unobservedWorld;
  private int observersContext;
  private Duration warmUpLimit = Duration.ZERO;

  EngineJob(ControlPlane control, JobState state, Runnable onRelease) {
    this.control = control;
    this.state = state;
    this.onRelease = onRelease;
    state.reportTo(control::reportFailure);
  }

  /** Collective. An error that all ranks agreed on is no rank's failure, so they leave together. */
  Job start(Settings settings, Plugins plugins, List<String> allowed) {
    try {
      assemble(settings, plugins, allowed);
      return this;
    } catch (OrielException e) {
      if (state.isRunning()) {
        leaveQuietly();
      }
      abort(e);
      throw e;
    } catch (RuntimeException | Error e) {
      abort(e);
      throw e;
    }
  }

  @Override
  public Communicator world() {
    return requireNonNull(world);
  }

  @Override
  public Duration warmUpLimit() {
    return warmUpLimit;
  }

  @Override
  public void finish() {
    if (finishing.getAndSet(true)) {
      throw new OrielException(ErrorClass.OTHER, "finish: the job has finished already");
    }
    try {
      state.checkRunning();
      Rank self = requireNonNull(rank);
      self.finishCollectivesBut(observersContext);
      self.windows().closeAll();
      observers.tell(observer -> observer.finishing(requireNonNull(unobservedWorld)));
      leave();
    } catch (RuntimeException | Error e) {
      abort(e);
      throw e;
    }
    release();
  }

  @Override
  public void abort(Throwable cause) {
    state.fail(control.rank(), "it threw " + cause);
    release();
  }

  private void assemble(Settings settings, Plugins plugins, List<String> allowed) {
    // The warm-up is collective, and only a JVM that MPI_Init has started can take part.
    if ("oriel".equals(System.getProperty("sun.java.launcher"))) {
      warmUpLimit = settings.duration(Setting.WARM_UP).orElse(Duration.ZERO);
    }
    Agreement job = control::allGather;
    int size = control.size();
    List<Seat> seats = meet(job, allowed, settings);
    List<Integer> hosts = hosts(seats);
    int host = hosts.get(control.rank());
    IdlePolicy policy = idlePolicy(seats, seats.get(control.rank()));
    Duration warning = settings.duration(Setting.WAIT_WARNING).orElse(Duration.ofMinutes(1));
    Progress progress = new Progress(control.rank(), state, policy, warning);
    Messenger messenger = new Messenger(progress, size);
    WindowTable table = new WindowTable();
    FrameHandler handler =
        (from, frame) -> {
          if (frame.type().isForWindow()) {
            table.handle(from, frame);
          } else {
            messenger.handle(from, frame);
          }
        };
    TransportContext context =
        new TransportContext(
            control.rank(), size, control.address(), control.secret(), settings, state::linkBroke);
    Routes routes =
        transports.open(
            allowed,
            plugins,
            context,
            job,
            (name, transport) ->
                new Lane(name, transport, control.rank(), size, progress, handler));
    Futures futures = new Futures(progress, routes.lanes());
    Windows.Shared shared =
        new Windows.Shared(
            progress, routes, messenger, table, new LockOrder(), new Scratch(), futures);
    Windows windows = new Windows(shared, transports.candidates(), plugins.sharing());
    Rank self = new Rank(progress, routes, messenger, windows, futures, hosts);
    rank = self;
    Endpoint forProgram = worldEndpoint(self);
    Endpoint apart = worldEndpoint(self);
    observersContext = apart.context();
    Communicator forObservers =
        new EngineCommunicator(self, apart, "observers", Observers.NONE, true);
    unobservedWorld = forObservers;
    int localRank = Collections.frequency(hosts.subList(0, control.rank()), host);
    job.require(_ -> admitObservers(plugins.observers(), describe(self, localRank, settings)));
    transports.startProgress();
    reportFallback(routes);
    observers.tell(observer -> observer.starting(forObservers));
    world = new EngineCommunicator(self, forProgram, "world", observers, true);
  }

  /** Checks the settings on which all ranks must agree, and learns where each runs. */
  private List<Seat> meet(Agreement job, List<String> allowed, Settings settings) {
    Map<Setting, String> common = new EnumMap<>(Setting.class);
    common.put(Setting.TRANSPORT, String.join(",", allowed));
    for (Setting collective : List.of(Setting.METRICS_PORT, Setting.REPORT)) {
      common.put(collective, settings.text(collective).isPresent() ? "set" : "not set");
    }
    common.put(
        Setting.WARM_UP,
        warmUpLimit.isPositive() ? "in force" : "off (not set, or a Java program)");
    List<Note.Reader> notes =
        job.require(
            note -> {
              common.values().forEach(note::text);
              note.text(control.address().getHostAddress());
              note.bytes(Cores.allowed().toByteArray());
            });
    for (Setting setting : common.keySet()) {
      checkSame(setting, notes.stream().map(Note.Reader::text).toList());
    }
    return notes.stream().map(note -> new Seat(note.text(), new BigInteger(note.bytes()))).toList();
  }

  /** For each rank, the lowest rank on its host. */
  private static List<Integer> hosts(List<Seat> seats) {
    Map<String, Integer> firstOnHost = new HashMap<>();
    List<Integer> hosts = new ArrayList<>();
    for (Seat seat : seats) {
      hosts.add(firstOnHost.computeIfAbsent(seat.address, _ -> hosts.size()));
    }
    return hosts;
  }

  private static IdlePolicy idlePolicy(List<Seat> seats, Seat own) {
    List<BigInteger> here =
        seats.stream().filter(seat -> seat.address.equals(own.address)).map(Seat::cores).toList();
    int processors = Runtime.getRuntime().availableProcessors();
    return new IdlePolicy(here.size(), Cores.among(here, own.cores, processors));
  }

  private static void checkSame(Setting setting, List<String> byRank) {
    for (int peer = 1; peer < byRank.size(); peer++) {
      if (!byRank.get(peer).equals(byRank.getFirst())) {
        throw new OrielException(
            ErrorClass.NOT_SAME,
            "%s is %s on rank 0, but %s on rank %d; all ranks must agree"
                .formatted(setting.variable(), byRank.getFirst(), byRank.get(peer), peer));
      }
    }
  }

  /** Every rank opens these contexts first, and so gives them the same ids. */
  private Endpoint worldEndpoint(Rank self) {
    int[] contexts = new int[control.size()];
    Arrays.fill(contexts, self.openContext());
    return self.endpoint(Group.world(control.size()), control.rank(), contexts);
  }

  private RankInfo describe(Rank self, int localRank, Settings settings) {
    List<Statistic> statistics = new ArrayList<>(List.of(self.messenger().statistic()));
    for (Lane lane : self.routes().lanes()) {
      statistics.addAll(lane.statistics());
      statistics.addAll(lane.transport().statistics());
    }
    List<String> names = self.routes().lanes().stream().map(Lane::name).toList();
    return new RankInfo(
        control.rank(), control.size(), localRank, control.address(), settings, names, statistics);
  }

  private void admitObservers(List<Observer> found, RankInfo info) {
    List<Observer> active = new ArrayList<>();
    try {
      for (Observer observer : found) {
        if (observer.joined(info)) {
          active.add(observer);
        }
      }
    } finally {
      Observers admitted = new Observers(active);
      observers = admitted;
      state.onFailure((peer, reason) -> admitted.tell(each -> each.rankFailed(peer, reason)));
    }
  }

  private void reportFallback(Routes routes) {
    List<Lane> inUse = List.of(routes.to(Group.world(control.size())));
    Lane last =
        routes.lanes().reversed().stream().filter(inUse::contains).findFirst().orElseThrow();
    Map<String, String> refusals = transports.refusals(last);
    refusals.forEach((name, reason) -> observers.tell(each -> each.fellBack(name, reason)));
    if (control.rank() == 0 && !refusals.isEmpty()) {
      LOG.warn("using {}, not {}", last.name(), Windows.describe(refusals));
    }
  }

  /** Progress threads serve slower ranks until all have come this far. */
  private void leave() {
    state.leaving();
    control.leave();
    state.finished();
  }

  private void leaveQuietly() {
    try {
      leave();
    } catch (OrielException failedMeanwhile) {
      LOG.debug("the job failed while it was refusing to start", failedMeanwhile);
    }
  }

  /** The job has ended. Transports close first, so that no peer can reach freed memory. */
  private void release() {
    if (released.getAndSet(true)) {
      return;
    }
    try {
      if (rank == null) {
        transports.close();
      } else {
        transports.stopProgress();
        rank.progress().lock().lock();
        try {
          transports.close();
          rank.windows().abandonAll();
        } finally {
          rank.progress().exit();
        }
      }
    } finally {
      control.close();
      observers.tell(Observer::left);
      onRelease.run();
      Wait.forget();
    }
  }
}

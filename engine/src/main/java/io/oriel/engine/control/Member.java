package io.oriel.engine.control;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import io.oriel.spi.Safeguards;
import io.oriel.spi.Setting;
import io.oriel.spi.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One rank's control plane. Callers hand their requests to the loop's thread, which answers. */
final class Member implements ControlPlane {
  static final int MAX_REASON_CHARS = 4096;

  /**
   * Rank 0 decides which failure was first, so that all ranks name the same one. A rank that hears
   * nothing for this long goes by its own report.
   */
  private static final Duration VERDICT_TIME = Duration.ofMillis(500);

  private final Invitation invitation;
  private final FailureListener failures;
  private final Loop loop;
  private final Feed feed;
  private final Deputy deputy;
  private final Pulse coordinator = new Pulse();
  private final CompletableFuture<Frame> started = new CompletableFuture<>();
  private final AtomicBoolean reported = new AtomicBoolean();

  // Written by the loop's thread before `started` completes.
  private @Nullable JobSecret secret;
  private InetAddress address = InetAddress.getLoopbackAddress();

  // The loop's thread only.
  private @Nullable Uplink uplink;
  private @Nullable Runnable ownVerdict;
  private @Nullable Relay relay;
  private Frame.@Nullable Kind awaited;
  private int gathers;

  // Guarded by this: what the caller waits for, and why no call can succeed any more.
  private CompletableFuture<Frame> answer = started;
  private @Nullable OrielException ending;

  private Member(Invitation invitation, FailureListener failures) throws IOException {
    this.invitation = invitation;
    this.failures = failures;
    loop =
        new Loop(
            "oriel-control-" + invitation.rank(),
            crash -> fail(invitation.rank(), "its control thread threw " + crash));
    feed = new Feed(loop, this);
    deputy = new Deputy(loop, this);
  }

  static Member join(Invitation invitation, Settings settings, FailureListener failures) {
    Duration failureTimeout = Safeguards.failureTimeout(settings);
    Member member;
    try {
      member = new Member(invitation, failures);
    } catch (IOException e) {
      throw new OrielException(ErrorClass.OTHER, "cannot open the control plane: " + e, e);
    }
    member.loop.execute(() -> member.connect(failureTimeout));
    member.loop.start();
    try {
      await(member.started);
      return member;
    } catch (OrielException e) {
      member.close();
      throw e;
    }
  }

  static String lossReason(IOException cause) {
    return cause instanceof ProtocolException
        ? "it sent a bad control message: " + cause.getMessage()
        : "its process ended, or its connection was lost, before it finished the job";
  }

  static String brief(String reason) {
    return reason.length() > MAX_REASON_CHARS
        ? reason.substring(0, MAX_REASON_CHARS) + "..."
        : reason;
  }

  @Override
  public int rank() {
    return invitation.rank();
  }

  @Override
  public int size() {
    return invitation.size();
  }

  @Override
  public JobSecret secret() {
    return requireNonNull(secret);
  }

  @Override
  public InetAddress address() {
    return address;
  }

  @Override
  public List<byte[]> allGather(byte[] contribution) {
    int limit = Frame.maxContribution(size());
    if (contribution.length > limit) {
      throw new OrielException(
          ErrorClass.COUNT,
          "the control plane gathers at most %d bytes from each of %d ranks, not %d"
              .formatted(limit, size(), contribution.length));
    }
    return call(Frame.of(Frame.Kind.GATHER, 0, contribution.clone())).fields();
  }

  @Override
  public void reportFailure(int rank, String reason) {
    if (reported.getAndSet(true)) {
      return;
    }
    String brief = brief(reason);
    loop.execute(
        () -> {
          ownVerdict = () -> fail(rank, brief);
          loop.schedule(VERDICT_TIME, ownVerdict);
          requireNonNull(uplink).send(Frame.of(Frame.Kind.FAILED, rank, brief));
        });
  }

  @Override
  public void leave() {
    call(Frame.of(Frame.Kind.LEAVE, 0));
  }

  @Override
  public void close() {
    loop.execute(
        () -> {
          if (ownVerdict != null) {
            ownVerdict.run();
          }
          end(new OrielException(ErrorClass.OTHER, "this rank has closed its job"));
          if (uplink != null) {
            uplink.close();
          }
        });
    loop.stop();
  }

  /** Rank 0 and this rank have proved the secret to each other, over the given local address. */
  void admitted(JobSecret runSecret, InetAddress localHost) {
    secret = runSecret;
    address = localHost;
  }

  /** Takes a frame from the coordinator. */
  void receive(Frame frame) throws IOException {
    coordinator.heard();
    deputy.heardRankZero();
    switch (frame.kind()) {
      case START -> start(frame);
      case ALIVE -> feed.noteBeat(frame.number() > gathers);
      case RELAY -> feed.dial(frame);
      case DEPUTY -> deputy.dial(frame);
      case PING -> {}
      case GATHER -> gathered(frame);
      case LEAVE -> {
        if (awaited != Frame.Kind.LEAVE) {
          throw frame.unexpected();
        }
        deputy.leave();
        synchronized (this) {
          complete(frame);
          end(new OrielException(ErrorClass.OTHER, "this rank has left its job"));
        }
      }
      case ABORT -> cannotJoin(frame.text(0));
      case FAILED -> fail(frame.rank(size()), brief(frame.text(0)));
      default -> throw frame.unexpected();
    }
  }

  /** Takes the next result, from rank 0 or a relay. */
  void gathered(Frame result) throws ProtocolException {
    if (awaited != Frame.Kind.GATHER
        || result.number() != gathers + 1
        || result.fields().size() != size()) {
      throw result.unexpected();
    }
    awaited = null;
    gathers++;
    if (relay != null) {
      relay.forward(result);
    }
    complete(result);
  }

  void askDirectly() {
    requireNonNull(uplink).send(Frame.of(Frame.Kind.DIRECT, gathers));
  }

  void pingRankZero() {
    requireNonNull(uplink).send(Frame.of(Frame.Kind.PING, 0));
  }

  /**
   * A verdict without rank 0. If that was only paused, this tells it not to blame the ranks that
   * have gone meanwhile.
   */
  void conclude(int rank, String reason) {
    requireNonNull(uplink).send(Frame.of(Frame.Kind.FAILED, rank, reason));
    fail(rank, reason);
  }

  /** Between calls: whether results come by way of another rank. */
  boolean isRelayed() {
    return !feed.isDirect();
  }

  /** Does nothing once the job has started. */
  void cannotJoin(String reason) {
    if (!started.isDone()) {
      end(new OrielException(ErrorClass.OTHER, "rank " + rank() + " cannot join: " + reason));
    }
  }

  /** Only the loop's thread ends the job, so nothing comes between the check and the end. */
  void fail(int rank, String reason) {
    synchronized (this) {
      if (ending != null) {
        return;
      }
    }
    deputy.failed(rank, reason);
    try {
      failures.rankFailed(rank, reason);
    } finally {
      end(new OrielException(ErrorClass.PROC_FAILED, "rank " + rank + " failed: " + reason));
    }
  }

  private void start(Frame frame) throws IOException {
    if (started.isDone() || frame.number() <= 0) {
      throw frame.unexpected();
    }
    // Only ranks on rank 0's host arrive by loopback, so its address is theirs.
    if (address.isLoopbackAddress()) {
      address = InetAddress.getByAddress(frame.field(0));
    }
    if (rank() != 0) {
      Duration failureTimeout = Duration.ofMillis(frame.number());
      Pulse.start(loop, failureTimeout, () -> beat(failureTimeout));
      openListeners();
    }
    started.complete(frame);
  }

  private void openListeners() {
    try {
      if (Relay.childrenOf(rank(), size()).findAny().isPresent()) {
        relay = new Relay(loop, rank(), size(), address, secret());
        requireNonNull(uplink).send(relay.announcement());
      }
      if (rank() == Deputy.RANK && Deputy.ranksServed(size()).findAny().isPresent()) {
        deputy.open().ifPresent(requireNonNull(uplink)::send);
      }
    } catch (IOException e) {
      reportFailure(rank(), "it cannot listen on %s (%s)".formatted(address.getHostAddress(), e));
    }
  }

  private void beat(Duration failureTimeout) {
    if (coordinator.isOverdue()) {
      conclude(0, Pulse.silenceReason(rank(), failureTimeout));
    } else {
      requireNonNull(uplink).send(Frame.of(Frame.Kind.ALIVE, 0));
    }
  }

  private void connect(Duration failureTimeout) {
    try {
      uplink =
          rank() == 0
              ? new Coordinator(loop, invitation, failureTimeout, this)
              : new Dialer(loop, invitation, this);
    } catch (IOException | UnsupportedOperationException e) {
      cannotJoin(
          "it cannot listen at %s (%s); %s must be a free address on its host, and only one process may be rank 0"
              .formatted(invitation.rendezvous(), e, Setting.COORDINATOR.variable()));
    }
  }

  private Frame call(Frame request) {
    CompletableFuture<Frame> result = new CompletableFuture<>();
    synchronized (this) {
      answer = result;
      if (ending != null) {
        result.completeExceptionally(ending);
      } else {
        loop.execute(
            () -> {
              awaited = request.kind();
              requireNonNull(uplink).send(request);
            });
      }
    }
    return await(result);
  }

  private synchronized void complete(Frame frame) {
    answer.complete(frame);
  }

  private synchronized void end(OrielException reason) {
    if (ending == null) {
      ending = reason;
      answer.completeExceptionally(reason);
    }
  }

  /** Ignores interrupts, and throws with the caller's stack. */
  private static Frame await(CompletableFuture<Frame> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      OrielException reason = (OrielException) requireNonNull(e.getCause());
      throw new OrielException(reason.errorClass(), requireNonNull(reason.getMessage()));
    }
  }
}

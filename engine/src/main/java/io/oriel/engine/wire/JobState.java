package io.oriel.engine.wire;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.FailureListener;
import io.oriel.spi.ServiceThreads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Whether a rank's job is running, and if not, why. The first ending wins. Any thread. */
public final class JobState implements FailureListener {
  /** Time for the control plane to name the true cause of a broken link. */
  private static final Duration LINK_GRACE = Duration.ofMillis(300);

  private record Ending(ErrorClass errorClass, String message) {}

  private final AtomicReference<@Nullable Ending> ending = new AtomicReference<>();
  private final List<FailureListener> listeners = new CopyOnWriteArrayList<>();
  private final List<Runnable> wakers = new CopyOnWriteArrayList<>();
  private final AtomicBoolean suspecting = new AtomicBoolean();

  private volatile FailureListener peers = (_, _) -> {};
  private volatile boolean running = true;
  private volatile boolean leaving;

  /** Sets whom to tell of failures that this rank notices. */
  public void reportTo(FailureListener controlPlane) {
    peers = controlPlane;
  }

  public void onFailure(FailureListener listener) {
    listeners.add(listener);
  }

  public boolean isRunning() {
    return running;
  }

  public void checkRunning() {
    if (!running) {
      throw ended();
    }
  }

  /** The control plane's verdict. */
  @Override
  public void rankFailed(int rank, String reason) {
    if (end(new Ending(ErrorClass.PROC_FAILED, "rank " + rank + " failed: " + reason))) {
      listeners.forEach(listener -> listener.rankFailed(rank, reason));
    }
  }

  /** Fails the job, here and on all peers. */
  public void fail(int rank, String reason) {
    if (running) {
      peers.rankFailed(rank, reason);
      rankFailed(rank, reason);
    }
  }

  /** A link broke: its peer died, or is leaving because some other rank did. */
  public void linkBroke(int peer, String reason) {
    if (running && !leaving && suspecting.compareAndSet(false, true)) {
      ServiceThreads.named("oriel-link-failure")
          .start(
              () -> {
                long deadline = System.nanoTime() + LINK_GRACE.toNanos();
                while (running && System.nanoTime() - deadline < 0) {
                  IdlePolicy.sleep(10_000_000);
                }
                fail(peer, reason);
              });
    }
  }

  /** From now on, peers may close their links. */
  public void leaving() {
    leaving = true;
  }

  public void finished() {
    end(new Ending(ErrorClass.OTHER, "the job has finished"));
  }

  void onEnd(Runnable waker) {
    wakers.add(waker);
  }

  private boolean end(Ending how) {
    if (!ending.compareAndSet(null, how)) {
      running = false;
      return false;
    }
    // A sleeper makes itself known and then reads the flag; here the order is the reverse.
    running = false;
    wakers.forEach(Runnable::run);
    return true;
  }

  private OrielException ended() {
    Ending how = requireNonNull(ending.get());
    return new OrielException(how.errorClass, how.message);
  }
}

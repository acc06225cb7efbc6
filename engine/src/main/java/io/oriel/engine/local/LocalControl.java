package io.oriel.engine.local;

import static java.util.Objects.requireNonNull;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import io.oriel.spi.ControlPlane;
import io.oriel.spi.FailureListener;
import io.oriel.spi.JobSecret;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The control plane of ranks that are threads. */
public final class LocalControl {
  private final int size;
  private final JobSecret secret = new JobSecret(JobSecret.randomBytes(32));
  private final List<FailureListener> listeners = new CopyOnWriteArrayList<>();

  private Map<Integer, byte[]> gathering = new TreeMap<>();
  private CompletableFuture<List<byte[]>> round = new CompletableFuture<>();
  private @Nullable String failure;

  public LocalControl(int size) {
    this.size = size;
  }

  /** All ranks must join before any uses its plane. */
  public ControlPlane join(int rank, FailureListener listener) {
    listeners.add(listener);
    return new Member(rank);
  }

  private synchronized CompletableFuture<List<byte[]>> contribute(int rank, byte[] bytes) {
    CompletableFuture<List<byte[]>> current = round;
    gathering.put(rank, bytes);
    if (gathering.size() == size && failure == null) {
      current.complete(List.copyOf(gathering.values()));
      gathering = new TreeMap<>();
      round = new CompletableFuture<>();
    }
    return current;
  }

  private synchronized void fail(int rank, String reason) {
    if (failure == null) {
      failure = "rank " + rank + " failed: " + reason;
      listeners.forEach(listener -> listener.rankFailed(rank, reason));
      round.cancel(false);
    }
  }

  private synchronized OrielException failed() {
    return new OrielException(ErrorClass.PROC_FAILED, requireNonNull(failure));
  }

  private final class Member implements ControlPlane {
    private final int rank;
    private volatile boolean left;

    Member(int rank) {
      this.rank = rank;
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public JobSecret secret() {
      return secret;
    }

    @Override
    public InetAddress address() {
      return InetAddress.getLoopbackAddress();
    }

    @Override
    public List<byte[]> allGather(byte[] contribution) {
      try {
        return contribute(rank, contribution).join();
      } catch (CancellationException e) {
        throw failed();
      }
    }

    @Override
    public void reportFailure(int failedRank, String reason) {
      fail(failedRank, reason);
    }

    @Override
    public void leave() {
      allGather(new byte[0]);
      left = true;
    }

    @Override
    public void close() {
      if (!left) {
        fail(rank, "it ended without finishing");
      }
    }
  }
}

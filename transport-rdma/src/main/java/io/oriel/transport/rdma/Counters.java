package io.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvSendWR;
import io.oriel.spi.Statistic;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The transport's figures. Written under the engine's lock, and read from any thread. */
final class Counters {
  final Counter posts = new Counter();
  final Counter stalls = new Counter();
  final Counter registeredBytes = new Counter();
  final Counter outstanding = new Counter();
  final Counter connections = new Counter();

  private final Counter[] requests =
      Stream.generate(Counter::new)
          .limit(IbvSendWR.IbvWrOcode.values().length)
          .toArray(Counter[]::new);

  /** With one writer at a time, it needs no atomic instruction. */
  static final class Counter implements LongSupplier {
    private final AtomicLong value = new AtomicLong();

    void add(long amount) {
      value.setOpaque(value.getPlain() + amount);
    }

    @Override
    public long getAsLong() {
      return value.getOpaque();
    }
  }

  void countRequest(int opcode) {
    requests[opcode].add(1);
  }

  List<Statistic> statistics(long memlockLimit) {
    return List.of(
        requests("write", IbvSendWR.IBV_WR_RDMA_WRITE),
        requests("read", IbvSendWR.IBV_WR_RDMA_READ),
        requests("fetch_add", IbvSendWR.IBV_WR_ATOMIC_FETCH_AND_ADD),
        requests("compare_swap", IbvSendWR.IBV_WR_ATOMIC_CMP_AND_SWP),
        requests("send", IbvSendWR.IBV_WR_SEND_WITH_IMM),
        new Statistic("verbs.posts", "Chains of work requests posted", Map.of(), true, posts),
        gauge("verbs.registered.bytes", "Memory registered, pools included", registeredBytes),
        gauge("verbs.memlock.limit.bytes", "Memory that the process may pin", () -> memlockLimit),
        gauge("verbs.send.queue.depth", "Send queue entries in use, over all peers", outstanding),
        gauge("verbs.connections", "Other ranks connected", connections),
        new Statistic(
            "transport.stalls",
            "Times that work was refused for lack of room",
            Map.of("transport", "rdma"),
            true,
            stalls));
  }

  private Statistic requests(String name, int opcode) {
    return new Statistic(
        "verbs.work.requests",
        "Work requests posted",
        Map.of("opcode", name),
        true,
        requests[opcode]);
  }

  private static Statistic gauge(String name, String description, LongSupplier value) {
    return new Statistic(name, description, Map.of(), false, value);
  }
}

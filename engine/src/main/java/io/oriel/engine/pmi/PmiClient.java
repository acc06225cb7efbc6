package io.oriel.engine.pmi;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.oriel.engine.control.Launcher;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The PMI-1 wire protocol: a line asks, and a line answers. */
final class PmiClient implements Launcher {
  private final Place place;
  private final InputStream in;
  private final OutputStream out;
  private volatile String store = "";

  /** Those that have been sent and not answered, in order. */
  private final Queue<CompletableFuture<Boolean>> lookups = new ConcurrentLinkedQueue<>();

  PmiClient(Place place, InputStream in, OutputStream out) {
    this.place = place;
    this.in = new BufferedInputStream(in);
    this.out = out;
  }

  @Override
  public Place open() throws IOException {
    ask("init pmi_version=1 pmi_subversion=1", "response_to_init");
    store = ask("get_my_kvsname", "my_kvsname").field("kvsname");
    return place;
  }

  @Override
  public void exchange(String value) throws IOException {
    ask("put " + entry(place.rank()) + " value=" + value, "put_result");
    // Values show only after the barrier, but names at once. A launcher may refuse to keep names.
    send("publish_name " + service(place.rank()) + " port=arrived");
    PmiReply.read(in);
    send("barrier_in");
    PmiReply reply = PmiReply.read(in);
    while (reply.is("lookup_result") && !lookups.isEmpty()) {
      lookups.remove().complete(reply.has("port"));
      reply = PmiReply.read(in);
    }
    reply.successOf("barrier_out");
  }

  @Override
  public String valueOf(int rank) throws IOException {
    return ask("get " + entry(rank), "get_result").field("value");
  }

  /**
   * The protocol has no place for a request during the barrier, but Hydra and Slurm answer one, and
   * the job is lost already. The thread in the barrier reads the answer.
   */
  @Override
  public boolean hasArrived(int rank) throws IOException {
    CompletableFuture<Boolean> found = new CompletableFuture<>();
    synchronized (lookups) {
      lookups.add(found);
      send("lookup_name " + service(rank));
    }
    return found.join();
  }

  @Override
  public void finish() throws IOException {
    ask("finalize", "finalize_ack");
  }

  @Override
  public void abort() throws IOException {
    send("abort exitcode=1");
  }

  @Override
  public String toString() {
    return "PMI";
  }

  private String entry(int rank) {
    return "kvsname=" + store + " key=oriel-" + rank;
  }

  private String service(int rank) {
    return "service=oriel-" + store + "-" + rank;
  }

  private PmiReply ask(String request, String answer) throws IOException {
    send(request);
    return PmiReply.read(in).successOf(answer);
  }

  /** In one write, since Slurm takes each read for a whole line. */
  private void send(String request) throws IOException {
    out.write(("cmd=" + request + "\n").getBytes(US_ASCII));
  }
}

package io.oriel.engine.pmi;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.oriel.engine.control.Launcher;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** The PMI-1 wire protocol: a line asks, and a line answers. */
final class PmiClient implements Launcher {
  private final Place place;
  private final InputStream in;
  private final OutputStream out;
  private String store = "";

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
    ask("barrier_in", "barrier_out");
  }

  @Override
  public String valueOf(int rank) throws IOException {
    return ask("get " + entry(rank), "get_result").field("value");
  }

  /** A value is visible only after the barrier, during which no other request may be made. */
  @Override
  public boolean showsValuesEarly() {
    return false;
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

  private PmiReply ask(String request, String answer) throws IOException {
    send(request);
    return PmiReply.read(in, answer);
  }

  /** In one write, since Slurm takes each read for a whole line. */
  private void send(String request) throws IOException {
    out.write(("cmd=" + request + "\n").getBytes(US_ASCII));
  }
}

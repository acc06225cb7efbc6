package io.oriel.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A control message: a length, a kind, a number, and fields that each start with their length. */
record Frame(Kind kind, int number, List<byte[]> fields) {
  /** The limit until the other end has proved the secret. */
  static final int MAX_HANDSHAKE_BYTES = 512;

  static final int MAX_BYTES = 1 << 30;
  static final int MAX_FIELDS = 1 << 20;
  static final int HEADER_BYTES = 1 + Integer.BYTES;

  /** The ordinals up to ABORT are how different versions find that they differ: keep them. */
  enum Kind {
    /** From rank 0: its nonce. */
    CHALLENGE,
    /** To rank 0: the rank; a nonce, the job's size, the version and a proof. */
    HELLO,
    /** From rank 0: the proof was wrong. */
    DENIED,
    /** From rank 0: the run's nonce and a proof. */
    WELCOME,
    /** From rank 0: why the job cannot be joined. */
    ABORT,
    /** To rank 0: the sender's time for joining is up. */
    OVERDUE,
    /** From rank 0: all have joined; the failure time-out in ms; the address of its host. */
    START,
    /** To rank 0, one contribution; from rank 0 or a relay, the gather's number and all of them. */
    GATHER,
    /** To rank 0, the sender is ready to go; from rank 0, all are. */
    LEAVE,
    /** Either way: the rank; the reason. */
    FAILED,
    /** Either way, a heartbeat. From rank 0: the number of its last gather. */
    ALIVE,
    /** To rank 0, and on to the sender's children: the port; the address of its {@link Relay}. */
    RELAY,
    /** To rank 0: the last gather that the sender has; it wants the rest with no relay. */
    DIRECT,
    /** To rank 0, and on to all above rank 1: the port; the address of the {@link Deputy}. */
    DEPUTY,
    /** To rank 0, and its answer. */
    PING
  }

  private static final List<Kind> KINDS = List.of(Kind.values());

  static Frame of(Kind kind, int number, byte[]... fields) {
    return new Frame(kind, number, List.of(fields));
  }

  static Frame of(Kind kind, int number, String text) {
    return of(kind, number, text.getBytes(UTF_8));
  }

  /** What each rank may give to a gather, so that the result fits in one message. */
  static int maxContribution(int ranks) {
    return (MAX_BYTES - HEADER_BYTES) / ranks - Integer.BYTES;
  }

  /** Decodes what follows the length. */
  static Frame decode(ByteBuffer body) throws ProtocolException {
    if (body.remaining() < HEADER_BYTES || Byte.toUnsignedInt(body.get(0)) >= KINDS.size()) {
      throw new ProtocolException("not an Oriel control message");
    }
    Kind kind = KINDS.get(body.get());
    int number = body.getInt();
    List<byte[]> fields = new ArrayList<>();
    while (body.hasRemaining()) {
      int length = body.remaining() < Integer.BYTES ? -1 : body.getInt();
      if (length < 0 || length > body.remaining()) {
        throw new ProtocolException("a field overruns its control message");
      }
      if (fields.size() == MAX_FIELDS) {
        throw new ProtocolException("a control message has over " + MAX_FIELDS + " fields");
      }
      byte[] field = new byte[length];
      body.get(field);
      fields.add(field);
    }
    return new Frame(kind, number, List.copyOf(fields));
  }

  @SuppressWarnings("EnumOrdinal") // The order of Kind is the wire format.
  ByteBuffer encode() {
    int length = HEADER_BYTES;
    for (byte[] field : fields) {
      length += Integer.BYTES + field.length;
    }
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + length);
    bytes.putInt(length).put((byte) kind.ordinal()).putInt(number);
    for (byte[] field : fields) {
      bytes.putInt(field.length).put(field);
    }
    return bytes.flip();
  }

  byte[] field(int index) throws ProtocolException {
    if (index >= fields.size()) {
      throw new ProtocolException("the control message " + kind + " is too short");
    }
    return fields.get(index);
  }

  String text(int index) throws ProtocolException {
    return new String(field(index), UTF_8);
  }

  /** The number, which must be a rank of the job. */
  int rank(int size) throws ProtocolException {
    if (number < 0 || number >= size) {
      throw new ProtocolException("%s names rank %d of %d".formatted(kind, number, size));
    }
    return number;
  }

  /** The listener that a RELAY or DEPUTY announces. */
  InetSocketAddress door() throws IOException {
    byte[] ip = field(0);
    if ((ip.length != 4 && ip.length != 16) || number < 1 || number > Character.MAX_VALUE) {
      throw unexpected();
    }
    return new InetSocketAddress(InetAddress.getByAddress(ip), number);
  }

  ProtocolException unexpected() {
    return new ProtocolException("unexpected control message " + kind);
  }
}

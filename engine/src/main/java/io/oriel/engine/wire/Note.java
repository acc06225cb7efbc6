package io.oriel.engine.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The encoding of what ranks tell each other while they set things up. Not for the hot path. */
public final class Note {
  private Note() {}

  /** Writes fields in order. */
  public static final class Writer {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public Writer number(long value) {
      out.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
      return this;
    }

    public Writer flag(boolean value) {
      return number(value ? 1 : 0);
    }

    public Writer bytes(byte[] value) {
      number(value.length).out.writeBytes(value);
      return this;
    }

    public Writer text(String value) {
      return bytes(value.getBytes(UTF_8));
    }

    public byte[] toBytes() {
      return out.toByteArray();
    }
  }

  /** Reads them in the same order. */
  public static final class Reader {
    private final ByteBuffer in;

    public Reader(byte[] note) {
      in = ByteBuffer.wrap(note);
    }

    public boolean hasMore() {
      return in.hasRemaining();
    }

    public long number() {
      require(in.remaining() >= Long.BYTES);
      return in.getLong();
    }

    public int integer() {
      long value = number();
      require(value == (int) value);
      return (int) value;
    }

    public boolean flag() {
      return number() != 0;
    }

    public byte[] bytes() {
      int length = integer();
      require(length >= 0 && length <= in.remaining());
      byte[] value = new byte[length];
      in.get(value);
      return value;
    }

    public List<String> remainingTexts() {
      List<String> texts = new ArrayList<>();
      while (hasMore()) {
        texts.add(text());
      }
      return texts;
    }

    public String text() {
      return new String(bytes(), UTF_8);
    }

    private static void require(boolean holds) {
      if (!holds) {
        throw new OrielException(ErrorClass.OTHER, "a rank sent a malformed set-up message");
      }
    }
  }
}

package io.oriel.engine.pmi;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Map;

/** One line from a PMI-1 server: words of the form key=value, in any order. */
final class PmiReply {
  /** Launchers keep values to 1,024 bytes. */
  static final int MAX_BYTES = 4096;

  private final Map<String, String> fields = new HashMap<>();

  private PmiReply(String line) {
    for (String word : line.split("[ \t]", -1)) {
      // A word without = goes on with a message, which we do not read.
      int equals = word.indexOf('=');
      if (equals > 0) {
        fields.putIfAbsent(word.substring(0, equals), word.substring(equals + 1));
      }
    }
  }

  static PmiReply read(InputStream in) throws IOException {
    return new PmiReply(readLine(in));
  }

  boolean is(String command) {
    return command.equals(fields.get("cmd"));
  }

  boolean has(String key) {
    return !fields.getOrDefault(key, "").isEmpty();
  }

  /** This reply, which must report the success of the given command. */
  PmiReply successOf(String command) throws ProtocolException {
    if (!is(command)) {
      throw new ProtocolException("the launcher sent something other than " + command);
    }
    String code = fields.getOrDefault("rc", "0");
    if (!code.matches("[-+]?0+")) {
      throw new ProtocolException(
          "the launcher's %s reports error %s"
              .formatted(command, code.matches("[-+]?\\d{1,9}") ? code : "?"));
    }
    return this;
  }

  String field(String key) throws ProtocolException {
    String value = fields.getOrDefault(key, "");
    if (value.isEmpty()) {
      throw new ProtocolException("the launcher's " + fields.get("cmd") + " has no " + key);
    }
    return value;
  }

  private static String readLine(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("the launcher closed its connection");
      }
      if (line.length() == MAX_BYTES) {
        throw new ProtocolException(
            "the launcher sent a line of more than " + MAX_BYTES + " bytes");
      }
      if (next != '\t' && (next < ' ' || next > '~')) {
        throw new ProtocolException("the launcher sent a line that is not text");
      }
      line.append((char) next);
    }
    return line.toString();
  }
}

package io.oriel.launcher.rank;

import io.oriel.ErrorClass;
import io.oriel.OrielException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What a rank threw, as text.
 *
 * @param text a stack trace, or only the message if the rank could not start
 */
public record Thrown(Instant time, Kind kind, String text) {
  /** Where the fault lies. */
  public enum Kind {
    /** The program could not be loaded, or could not join. */
    START,
    /** The program threw. */
    PROGRAM,
    /** The program threw because another rank had failed. */
    PEER
  }

  /** Chains of causes can be circular. */
  private static final int MAX_CAUSES = 32;

  static Thrown atStart(RuntimeException error) {
    Kind kind = blamesPeer(error) ? Kind.PEER : Kind.START;
    return new Thrown(Instant.now(), kind, error.getMessage() + "\n");
  }

  static Thrown byProgram(Throwable thrown) {
    Instant time = Instant.now();
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return new Thrown(time, blamesPeer(thrown) ? Kind.PEER : Kind.PROGRAM, trace.toString());
  }

  static Thrown parse(String formatted) {
    String[] fields = formatted.split(" ", 3);
    return new Thrown(Instant.parse(fields[0]), Kind.valueOf(fields[1]), fields[2]);
  }

  String format() {
    return time + " " + kind + " " + text;
  }

  private static boolean blamesPeer(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(
            cause ->
                cause instanceof OrielException error
                    && error.errorClass() == ErrorClass.PROC_FAILED);
  }
}

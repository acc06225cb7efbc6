package io.oriel.engine.wire;

/** A peer sent what no correct rank would. It fails the job. */
public final class MalformedFrameException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedFrameException(String problem) {
    super(problem);
  }
}

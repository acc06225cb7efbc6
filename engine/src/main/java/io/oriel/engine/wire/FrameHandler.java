package io.oriel.engine.wire;

/** Acts on frames in arrival order, during a poll. It may post frames, but must never wait. */
@FunctionalInterface
public interface FrameHandler {
  void handle(Channel from, Frame frame);
}

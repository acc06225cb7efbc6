package io.oriel.engine.rma;

import static java.util.Objects.requireNonNull;

import io.oriel.engine.wire.Channel;
import io.oriel.engine.wire.Frame;
import io.oriel.engine.wire.FrameHandler;
import io.oriel.engine.wire.FrameType;
import io.oriel.engine.wire.IdTable;
import org.jspecify.annotations.Nullable;

/** A rank's windows by the id that peers use, from before creation until all have closed. */
public final class WindowTable implements FrameHandler {
  /** The parts of a window that take frames. */
  public record Parts(Peers peers, Agent agent, MessageComponent replies, Signals signals) {}

  private static final class Slot {
    @Nullable Parts parts;
  }

  private final IdTable<Slot> slots = new IdTable<>();

  public int reserve() {
    return slots.add(new Slot());
  }

  /** Peers send nothing until they know that every rank has done this. */
  public void install(int id, Parts parts) {
    requireNonNull(slots.get(id)).parts = parts;
  }

  public void remove(int id) {
    slots.remove(id);
  }

  @Override
  public void handle(Channel from, Frame frame) {
    Slot slot = slots.get(frame.id());
    Parts parts = slot == null ? null : slot.parts;
    if (parts == null) {
      // A rank may close without waiting for these, so they can trail the window's release.
      FrameType type = frame.type();
      frame.require(
          type == FrameType.SIGNAL || type == FrameType.IN_FENCE || type == FrameType.IN_FREE,
          "no such window");
      return;
    }
    int sender = parts.peers.sender(from, frame);
    switch (frame.type()) {
      case REPLY -> parts.replies.onReply(sender, frame);
      case SIGNAL, IN_FENCE, IN_FREE, CLOSED, RELEASE -> parts.signals.handle(sender, frame);
      default -> parts.agent.handle(sender, frame);
    }
  }
}

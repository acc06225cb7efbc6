package io.oriel.engine.control;

/** A rank's way to the coordinator. On the loop's thread. */
interface Uplink {
  void send(Frame frame);

  /** Starts nothing new. Frames already sent still go out while the loop stops. */
  void close();
}

package io.oriel;

/** A message that a matching probe took. Only {@code mrecv} or {@code imrecv} can get it, once. */
public interface Message {
  Status status();
}

package io.oriel;

/**
 * The envelope of a message.
 *
 * @param source the sender's rank in the communicator
 */
public record Status(int source, int tag, long bytes) {
  /** The copies of the type that the message holds; COUNT if that is not a whole number. */
  public long count(Datatype type) {
    if (bytes > 0 && (type.size() == 0 || bytes % type.size() != 0)) {
      throw new OrielException(
          ErrorClass.COUNT, "%d bytes are not a whole number of %s".formatted(bytes, type));
    }
    return bytes == 0 ? 0 : bytes / type.size();
  }
}

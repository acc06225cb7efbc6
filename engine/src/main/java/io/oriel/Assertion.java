package io.oriel;

/** A promise to a synchronisation call, as MPI's {@code MPI_MODE_} flags. */
public enum Assertion {
  /**
   * To a lock: nobody holds or will ask for a conflicting lock. To start and post, which must both
   * say it: every post has happened before the start.
   */
  NOCHECK,
  /** To fence and post: local memory has not been stored to since the last synchronisation. */
  NOSTORE,
  /** To fence and post: nobody will put or accumulate here before the next synchronisation. */
  NOPUT,
  /** To fence, on all ranks: it completes no operation. */
  NOPRECEDE,
  /** To fence, on all ranks: no operation follows it. */
  NOSUCCEED
}

package io.oriel;

/** What went wrong, named after MPI's error classes. */
public enum ErrorClass {
  /** An argument that no other class covers. */
  ARG,
  /** An assertion that the call does not take. */
  ASSERT,
  /** A buffer that is too small, closed, read-only, or confined to another thread. */
  BUFFER,
  /** A communicator that has been freed. */
  COMM,
  /** A negative count, or a buffer that is not a whole number of elements. */
  COUNT,
  /** A displacement unit or offset that is not allowed. */
  DISP,
  /** A group with ranks from outside the communicator or window. */
  GROUP,
  /** A hint with a value that its key does not take. */
  INFO_VALUE,
  /** A fault in Oriel itself. */
  INTERN,
  /** An attribute key that cannot be used in this way. */
  KEYVAL,
  /** Memory could not be allocated or registered. */
  NO_MEM,
  /** Ranks disagree in a collective call. */
  NOT_SAME,
  /** An operation that is not defined for the call or the element type. */
  OP,
  /** The job is not running, or cannot start. */
  OTHER,
  /** A rank failed, which ends the job. */
  PROC_FAILED,
  /** A rank outside the communicator, window or group. */
  RANK,
  /** A request or matched message that cannot be used in this way. */
  REQUEST,
  /** Memory could not be attached to, or detached from, a dynamic window. */
  RMA_ATTACH,
  /** The call needs another flavour of window. */
  RMA_FLAVOR,
  /** An access outside the target's memory. */
  RMA_RANGE,
  /** The ranks cannot share memory. */
  RMA_SHARED,
  /** The call is not allowed in the current epoch. */
  RMA_SYNC,
  /** A root outside the communicator. */
  ROOT,
  /** A negative size. */
  SIZE,
  /** A negative tag. */
  TAG,
  /** A message that is longer than the receive buffer. */
  TRUNCATE,
  /** A datatype that is malformed, or that does not match the other side's. */
  TYPE,
  /** A window that has been closed or freed. */
  WIN
}

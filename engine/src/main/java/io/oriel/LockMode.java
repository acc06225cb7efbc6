package io.oriel;

/** Whom a lock keeps out. */
public enum LockMode {
  /** Exclusive holders only. */
  SHARED,
  /** Every other holder. */
  EXCLUSIVE
}

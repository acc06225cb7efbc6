package io.oriel;

/** MPI's predefined operations. Integer arithmetic wraps, and logical results are 0 or 1. */
public enum Op {
  /** Integers, floating point and complex numbers. */
  SUM,
  /** Integers, floating point, and complex numbers as (ac - bd, ad + bc) with each step rounded. */
  PROD,
  /** Integers and floating point, as {@link Math#min}. */
  MIN,
  /** Integers and floating point, as {@link Math#max}. */
  MAX,
  /** Logical and, on integers and booleans. */
  LAND,
  /** Logical or, on integers and booleans. */
  LOR,
  /** Logical exclusive or, on integers and booleans. */
  LXOR,
  /** Bitwise and, on integers. */
  BAND,
  /** Bitwise or, on integers. */
  BOR,
  /** Bitwise exclusive or, on integers. */
  BXOR,
  /** On pairs: the least value, with the least of its indices. */
  MINLOC,
  /** On pairs: the greatest value, with the least of its indices. */
  MAXLOC,
  /** An atomic store, on any type. One-sided calls only. */
  REPLACE,
  /** An atomic load, on any type. {@code getAccumulate} and {@code fetchAndOp} only. */
  NO_OP
}

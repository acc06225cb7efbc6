package io.oriel;

/** Where a window's memory comes from. */
public enum Flavor {
  ALLOCATED,
  CREATED,
  DYNAMIC,
  SHARED
}

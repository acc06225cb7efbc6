package io.oriel;

/** How a window's remote and local views relate. Oriel's windows are all unified. */
public enum MemoryModel {
  /** Remote accesses and local loads and stores meet the same bytes. */
  UNIFIED
}

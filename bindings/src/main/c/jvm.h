/* The way from C into Java. Any thread. */
#ifndef ORIEL_JVM_H
#define ORIEL_JVM_H

#include <stdatomic.h>
#include <stdint.h>

#define HIDDEN __attribute__((visibility("hidden")))

/* These match Dialect.java and Lifecycle.java. */
enum { DIALECT_C, DIALECT_LARGE, DIALECT_FORTRAN };
enum { PHASE_NEW, PHASE_RUNNING, PHASE_FINISHED };

/* Written by Java, so that C can ask without starting a JVM. */
HIDDEN extern atomic_int oriel_phase;

typedef void (*oriel_entry)(void);

/* The upcall to a method of Entries. Starts the JVM if need be, or ends the process. */
HIDDEN oriel_entry oriel_link(const char *name, int arity);

/* Threads that race here link twice, and either upcall serves. */
static inline oriel_entry oriel_cached(_Atomic oriel_entry *slot, const char *name, int arity) {
  oriel_entry entry = atomic_load_explicit(slot, memory_order_acquire);
  if (__builtin_expect(!entry, 0)) {
    entry = oriel_link(name, arity);
    atomic_store_explicit(slot, entry, memory_order_release);
  }
  return entry;
}

/* Collective. Java calls it at the end of MPI_Init. */
HIDDEN void oriel_warm_up(int64_t most_nanos);

/* Raises MPI_ERR_UNSUPPORTED_OPERATION on the communicator. */
HIDDEN int oriel_unsupported(const char *call, int64_t comm);

#endif

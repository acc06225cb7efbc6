/* Fortran's names and sentinels. */
#include <stddef.h>

/* pmpi_name_ is the definition. The other seven are weak, so that a profiler can replace any. */
#define ALIAS(lower, name) extern __typeof__(pmpi_##lower##_) name __attribute__((weak, alias("pmpi_" #lower "_")));
#define SPELLINGS(lower, upper)                                                    \
  ALIAS(lower, mpi_##lower) ALIAS(lower, mpi_##lower##_) ALIAS(lower, mpi_##lower##__) \
  ALIAS(lower, pmpi_##lower) ALIAS(lower, pmpi_##lower##__)                        \
  ALIAS(lower, MPI_##upper) ALIAS(lower, PMPI_##upper)

/* The common blocks of mpif.h. A program's copies replace these, and only their addresses count. */
extern int oriel_bottom[1], oriel_in_place[1], oriel_status_ignore[8], oriel_statuses_ignore[8];

static inline void *c_buffer(void *buffer) {
  return buffer == oriel_bottom ? (void *)0 : buffer == oriel_in_place ? (void *)1 : buffer;
}

static inline void *c_status(void *status) {
  return status == oriel_status_ignore || status == oriel_statuses_ignore ? NULL : status;
}

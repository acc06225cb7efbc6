/* What mpif.h declares beside the calls. mpi.h has macros of the same names, so it stays out. */
#include "fortran.h"

#include <stdint.h>

#define COMMON __attribute__((aligned(64)))

COMMON int oriel_bottom[1];
COMMON int oriel_in_place[1];
COMMON int oriel_status_ignore[8];
COMMON int oriel_statuses_ignore[8];

#define UNUSED __attribute__((unused))
#define KEY_ARGUMENTS UNUSED int *object, UNUSED int *key

#define CALLBACKS(lower, upper)                                                                  \
  void pmpi_##lower##_null_copy_fn_(KEY_ARGUMENTS, UNUSED intptr_t *state, UNUSED intptr_t *in,  \
                                    UNUSED intptr_t *out, int *flag, int *error) {               \
    *flag = 0;                                                                                   \
    *error = 0;                                                                                  \
  }                                                                                              \
  void pmpi_##lower##_dup_fn_(KEY_ARGUMENTS, UNUSED intptr_t *state, intptr_t *in, intptr_t *out, \
                              int *flag, int *error) {                                           \
    *out = *in;                                                                                  \
    *flag = 1;                                                                                   \
    *error = 0;                                                                                  \
  }                                                                                              \
  void pmpi_##lower##_null_delete_fn_(KEY_ARGUMENTS, UNUSED intptr_t *value,                     \
                                      UNUSED intptr_t *state, int *error) {                      \
    *error = 0;                                                                                  \
  }                                                                                              \
  SPELLINGS(lower##_null_copy_fn, upper##_NULL_COPY_FN)                                          \
  SPELLINGS(lower##_dup_fn, upper##_DUP_FN)                                                      \
  SPELLINGS(lower##_null_delete_fn, upper##_NULL_DELETE_FN)

CALLBACKS(win, WIN)
CALLBACKS(comm, COMM)
CALLBACKS(type, TYPE)

/* MPI_SIZEOF, which only the module has. Every Fortran descriptor starts with these two members. */
struct descriptor {
  void *base;
  size_t element_bytes;
};

void oriel_sizeof(const struct descriptor *variable, int *size, int *error) {
  *size = (int)variable->element_bytes;
  *error = 0;
}

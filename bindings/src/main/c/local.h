/* The calls that need no JVM. */
#include <string.h>
#include <time.h>

#include "jvm.h"
#include "mpi.h"

static inline int local_Initialized(int *flag) {
  *flag = oriel_phase != PHASE_NEW;
  return MPI_SUCCESS;
}

static inline int local_Finalized(int *flag) {
  *flag = oriel_phase == PHASE_FINISHED;
  return MPI_SUCCESS;
}

static inline int local_Get_version(int *version, int *subversion) {
  *version = MPI_VERSION;
  *subversion = MPI_SUBVERSION;
  return MPI_SUCCESS;
}

static inline int local_Abi_get_version(int *major, int *minor) {
  *major = MPI_ABI_VERSION;
  *minor = MPI_ABI_SUBVERSION;
  return MPI_SUCCESS;
}

/* It exists for profiling libraries to replace. */
static inline int local_Pcontrol(int level) {
  (void)level;
  return MPI_SUCCESS;
}

static inline double seconds(int (*read_clock)(clockid_t, struct timespec *)) {
  struct timespec time;
  read_clock(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double local_Wtime(void) { return seconds(clock_gettime); }

static inline double local_Wtick(void) { return seconds(clock_getres); }

static inline int local_Get_address(const void *location, MPI_Aint *address) {
  *address = (MPI_Aint)location;
  return MPI_SUCCESS;
}

static inline MPI_Aint local_Aint_add(MPI_Aint base, MPI_Aint displacement) {
  return (MPI_Aint)((uintptr_t)base + (uintptr_t)displacement);
}

static inline MPI_Aint local_Aint_diff(MPI_Aint first, MPI_Aint second) {
  return (MPI_Aint)((uintptr_t)first - (uintptr_t)second);
}

static inline int local_Status_c2f(const MPI_Status *c, int *fortran) {
  memcpy(fortran, c, sizeof *c);
  return MPI_SUCCESS;
}

static inline int local_Status_f2c(const int *fortran, MPI_Status *c) {
  memcpy(c, fortran, sizeof *c);
  return MPI_SUCCESS;
}

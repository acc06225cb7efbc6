/* A profiling library. */
#include <mpi.h>
#include <stdio.h>

static int tickets;

int MPI_Fetch_and_op(const void *in, void *out, MPI_Datatype type, int rank, MPI_Aint at, MPI_Op op, MPI_Win win) {
  tickets++;
  return PMPI_Fetch_and_op(in, out, type, rank, at, op, win);
}

int MPI_Finalize(void) {
  printf("intercepted %d\n", tickets);
  return PMPI_Finalize();
}

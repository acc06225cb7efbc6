#include <mpi.h>

/* C gets a pointer to what Fortran stored. */
int64_t attribute_in_c(MPI_Fint handle, int key) {
  MPI_Aint *value;
  int found;
  MPI_Win win = MPI_Win_f2c(handle);
  MPI_Win_get_attr(win, key, &value, &found);
  return found && MPI_Win_c2f(win) == handle ? *value : -1;
}

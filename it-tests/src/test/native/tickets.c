/* Each rank draws 5 tickets from rank 0, which prints the count. Tickets.java is its twin. */
#include "check.h"

int main(void) {
  long *counter, ticket;
  MPI_Win win;
  start();
  MPI_Win_allocate(sizeof *counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &win);
  MPI_Win_set_name(win, "tickets");
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  for (int i = 0; i < 5; i++) MPI_Fetch_and_op(&(long){1}, &ticket, MPI_LONG, 0, 0, MPI_SUM, win);
  MPI_Win_unlock(0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) printf("C counts %ld\n", *counter);
  MPI_Win_free(&win);
  return MPI_Finalize();
}

/* Every rank draws a ticket from a counter in rank 0's memory. Build it with oriel cc. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int rank, ranks;
  long counter = 0, one = 1, ticket;
  MPI_Win window;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Win_create(&counter, sizeof counter, sizeof counter, MPI_INFO_NULL, MPI_COMM_WORLD, &window);

  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
  MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, 0, MPI_SUM, window);
  MPI_Win_unlock(0, window);

  MPI_Win_free(&window);
  if (rank == 0) printf("%d ranks drew %ld tickets\n", ranks, counter);
  MPI_Finalize();
  return 0;
}

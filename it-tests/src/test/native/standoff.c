/* Rank 0 fences while rank 1 is in a barrier. With an argument, a late thread mends that. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static MPI_Win win;

static void *fence_late(void *nothing) {
  sleep(7);
  MPI_Win_fence(0, win);
  return nothing;
}

int main(int argc, char **argv) {
  int rank, provided, *base, threaded = argc > 1;
  pthread_t helper;
  MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  if (rank == 0) MPI_Win_fence(0, win);
  if (rank == 1 && threaded) pthread_create(&helper, NULL, fence_late, NULL);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1 && threaded) pthread_join(helper, NULL);
  MPI_Win_free(&win);
  return MPI_Finalize();
}

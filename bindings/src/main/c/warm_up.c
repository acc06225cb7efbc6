/*
 * ORIEL_WARM_UP: makes the common calls over and over, so that the JIT has compiled them before the
 * program begins. It is in C, so that the way into Java is compiled too, and uses the PMPI_ names, so
 * that no profiler counts it.
 */
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

#include "jvm.h"
#include "mpi.h"

enum { WINDOW_WORDS = 1 << 15, PAGE_WORDS = 512, REPEATS = 100 };

/* Long enough for a rank that waits to fall asleep. */
enum { DELAY_MICROS = 3000 };

/* The JIT is done once some rounds in a row, which together pass its thresholds, give it no work. */
enum { TURNS_PER_ROUND = 200, QUIET_ROUNDS = 3, REST_MICROS = 20000 };

struct ring {
  MPI_Comm comm;
  MPI_Win win;
  int rank, next, previous;
  MPI_Group to, from;
  double deadline;
};

static double data[WINDOW_WORDS];

/* Most transfers are of one word, as are those whose time a call's own cost decides. */
static int length(int repeat) { return repeat == 0 ? WINDOW_WORDS : repeat < 3 ? PAGE_WORDS : 1; }

static void passive_target(const struct ring *ring, int repeat) {
  int target = repeat % 10 == 5 ? ring->rank : ring->next, words = length(repeat), bytes = 8 * words;
  int64_t one = 1, expected = 0, old;
  MPI_Win win = ring->win;
  PMPI_Win_lock(repeat % 2 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, win);
  PMPI_Put(data, bytes, MPI_BYTE, target, 0, bytes, MPI_BYTE, win);
  PMPI_Win_flush(target, win);
  PMPI_Accumulate(data, words, MPI_DOUBLE, target, 0, words, MPI_DOUBLE, MPI_SUM, win);
  PMPI_Win_flush(target, win);
  PMPI_Get(data, bytes, MPI_BYTE, target, 0, bytes, MPI_BYTE, win);
  PMPI_Accumulate(&one, 1, MPI_INT64_T, target, WINDOW_WORDS, 1, MPI_INT64_T, MPI_BXOR, win);
  PMPI_Win_flush(target, win);
  PMPI_Fetch_and_op(&one, &old, MPI_INT64_T, target, WINDOW_WORDS, MPI_SUM, win);
  PMPI_Win_flush(target, win);
  PMPI_Compare_and_swap(&one, &expected, &old, MPI_INT64_T, target, WINDOW_WORDS, win);
  PMPI_Win_unlock(target, win);
}

static void fences(const struct ring *ring, int repeat) {
  if (repeat == 0) PMPI_Win_fence(MPI_MODE_NOPRECEDE, ring->win);
  if (repeat % 2) PMPI_Put(data, 8, MPI_BYTE, ring->next, 0, 8, MPI_BYTE, ring->win);
  PMPI_Win_fence(repeat == REPEATS - 1 ? MPI_MODE_NOSUCCEED : 0, ring->win);
}

static void post_and_start(const struct ring *ring, int repeat) {
  (void)repeat;
  PMPI_Win_post(ring->from, 0, ring->win);
  PMPI_Win_start(ring->to, 0, ring->win);
  PMPI_Put(data, 8, MPI_BYTE, ring->next, 0, 8, MPI_BYTE, ring->win);
  PMPI_Win_complete(ring->win);
  PMPI_Win_wait(ring->win);
}

/* A send this small, with none before it unreceived, never waits for its receive. */
static void messages(const struct ring *ring, int repeat) {
  int64_t word = repeat;
  PMPI_Send(&word, 1, MPI_INT64_T, ring->next, 0, ring->comm);
  PMPI_Recv(&word, 1, MPI_INT64_T, ring->previous, 0, ring->comm, MPI_STATUS_IGNORE);
}

static void open_ring(struct ring *ring) {
  MPI_Group all;
  int size;
  PMPI_Comm_dup(MPI_COMM_WORLD, &ring->comm);
  PMPI_Comm_set_name(ring->comm, "warm-up");
  PMPI_Comm_rank(ring->comm, &ring->rank);
  PMPI_Comm_size(ring->comm, &size);
  ring->next = (ring->rank + 1) % size;
  ring->previous = (ring->rank + size - 1) % size;
  PMPI_Comm_group(ring->comm, &all);
  PMPI_Group_incl(all, 1, &ring->next, &ring->to);
  PMPI_Group_incl(all, 1, &ring->previous, &ring->from);
  PMPI_Group_free(&all);
}

/* Returns whether there is time left, by rank 0's clock. */
static bool exercise(struct ring *ring) {
  static void (*const steps[])(const struct ring *, int) = {passive_target, fences, post_and_start,
                                                            messages};
  enum { STEPS = sizeof steps / sizeof *steps };
  int in_time = true;
  void *base;
  /* Making a window shares code with the steps, so the JIT must see that in each round too. */
  PMPI_Win_allocate(8 * (WINDOW_WORDS + 1), 8, MPI_INFO_NULL, ring->comm, &base, &ring->win);
  PMPI_Win_set_name(ring->win, "warm-up");
  for (int turn = 0; turn < TURNS_PER_ROUND && in_time; turn++) {
    /* Now and then every other rank is late, at each step in turn. */
    bool late = turn % (2 * STEPS + 1) == 0 && turn / STEPS % 2 == ring->rank % 2;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
      if (late && repeat == 1) usleep(DELAY_MICROS);
      steps[turn % STEPS](ring, repeat);
    }
    PMPI_Barrier(ring->comm);
    in_time = PMPI_Wtime() < ring->deadline;
    PMPI_Bcast(&in_time, 1, MPI_INT, 0, ring->comm);
  }
  PMPI_Win_free(&ring->win);
  return in_time;
}

/* Leaves the core to the JIT for as long as the process is busy. Returns whether any rank's was. */
static bool rest(const struct ring *ring) {
  int busy = false;
  while (PMPI_Wtime() < ring->deadline) {
    clock_t before = clock();
    usleep(REST_MICROS);
    if ((double)(clock() - before) / CLOCKS_PER_SEC < 0.1 * REST_MICROS * 1e-6) break;
    busy = true;
  }
  PMPI_Allreduce(MPI_IN_PLACE, &busy, 1, MPI_INT, MPI_MAX, ring->comm);
  return busy;
}

/* The handlers are still fatal, so no call returns an error. */
void oriel_warm_up(int64_t most_nanos) {
  struct ring ring = {.deadline = PMPI_Wtime() + 1e-9 * (double)most_nanos};
  open_ring(&ring);
  for (int quiet = 0; quiet < QUIET_ROUNDS && exercise(&ring);) quiet = rest(&ring) ? 0 : quiet + 1;
  PMPI_Group_free(&ring.to);
  PMPI_Group_free(&ring.from);
  PMPI_Comm_free(&ring.comm);
}

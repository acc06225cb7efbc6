/* The JVM must leave the program its stack, locale, rounding mode and signals. */
#include <fenv.h>
#include <locale.h>
#include <signal.h>

#include "check.h"

static volatile sig_atomic_t signals;

static void count_signal(int number) { signals += number != 0; }

static __attribute__((noinline)) void use_a_large_stack(void) {
  char memory[6 << 20];
  MPI_Win win;
  memset(memory, 1, sizeof memory);
  MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(0, win);
  MPI_Put("x", 1, MPI_CHAR, 0, 0, 1, MPI_CHAR, win);
  MPI_Win_fence(0, win);
  MPI_Win_free(&win);
  CHECK(memory[0] == 'x');
}

int main(void) {
  int flag;
  signal(SIGINT, count_signal);
  signal(SIGTERM, count_signal);
  signal(SIGUSR2, count_signal);
  fesetround(FE_UPWARD);
  MPI_Initialized(&flag);
  CHECK(!flag);
  start();
  MPI_Initialized(&flag);
  CHECK(flag && !strcmp(setlocale(LC_ALL, NULL), "C") && fegetround() == FE_UPWARD);
  fesetround(FE_TONEAREST);
  raise(SIGINT);
  raise(SIGTERM);
  raise(SIGUSR2);
  CHECK(signals == 3);
  use_a_large_stack();
  finish();
  MPI_Finalized(&flag);
  return !flag;
}

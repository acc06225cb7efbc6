/* The one-sided calls, as real programs make them. For 3 ranks. */
#include <complex.h>
#include <pthread.h>
#include <stddef.h>

#include "check.h"

static void arithmetic_in_a_window_on_the_stack(void) {
  struct cells {
    long double wide;
    double complex product;
    struct { double value; int index; } least;
    unsigned most;
    char small;
  } here = {1, 1, {9, 9}, 1, 0}, mine = {0x1p-62L, I, {rank == 0 ? 5 : 2, rank}, rank ? 7 : 1u << 31, 40};
  unsigned old;
  MPI_Win win;
  MPI_Win_create(&here, sizeof here, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
#define ADD(field, type, op) MPI_Accumulate(&mine.field, 1, type, 0, offsetof(struct cells, field), 1, type, op, win)
  ADD(wide, MPI_LONG_DOUBLE, MPI_SUM);
  ADD(product, MPI_C_DOUBLE_COMPLEX, MPI_PROD);
  ADD(least, MPI_DOUBLE_INT, MPI_MINLOC);
  ADD(small, MPI_CHAR, MPI_SUM);
  MPI_Fetch_and_op(&mine.most, &old, MPI_UNSIGNED, 0, offsetof(struct cells, most), MPI_MAX, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  MPI_Win_free(&win);
  CHECK(win == MPI_WIN_NULL);
  if (rank == 0) {
    CHECK(here.wide == 1 + 3 * 0x1p-62L && here.product == -I && here.small == 120);
    CHECK(here.least.value == 2 && here.least.index == 1 && here.most == 1u << 31);
  }
}

static void absolute_addresses_and_a_dynamic_window(void) {
  static int first, exposed[2];
  int second = 20 + rank;
  first = 10 + rank;
  MPI_Aint addresses[2], mine, theirs;
  MPI_Datatype scattered;
  MPI_Win win;
  MPI_Get_address(&first, &addresses[0]);
  MPI_Get_address(&second, &addresses[1]);
  MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &scattered);
  MPI_Type_commit(&scattered);
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_attach(win, exposed, sizeof exposed);
  MPI_Get_address(exposed, &mine);
  MPI_Sendrecv(&mine, 1, MPI_AINT, previous, 0, &theirs, 1, MPI_AINT, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, win);
  MPI_Put(MPI_BOTTOM, 1, scattered, next, theirs, 2, MPI_INT, win);
  MPI_Win_flush(next, win);
  MPI_Get(&first, 1, MPI_INT, next, MPI_Aint_add(theirs, sizeof(int)), 1, MPI_INT, win);
  MPI_Win_unlock(next, win);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_detach(win, exposed);
  CHECK(exposed[0] == 10 + previous && exposed[1] == 20 + previous && first == 20 + rank);
  MPI_Type_free(&scattered);
  MPI_Win_free(&win);
}

static void large_counts_requests_and_null_targets(void) {
  long *base, values[2] = {rank + 1, 5}, old[2], untouched = -1;
  MPI_Request requests[3];
  MPI_Win win;
  MPI_Win_allocate_c(2 * sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  MPI_Win_lock_all(0, win);
  MPI_Put_c(values, 2, MPI_LONG, next, 0, 2, MPI_LONG, win);
  MPI_Win_flush_all(win);
  MPI_Rget_accumulate_c(values, 2, MPI_LONG, old, 2, MPI_LONG, next, 0, 2, MPI_LONG, MPI_SUM, win, &requests[0]);
  MPI_Rget(&untouched, 1, MPI_LONG, MPI_PROC_NULL, 0, 1, MPI_LONG, win, &requests[1]);
  requests[2] = MPI_REQUEST_NULL;
  MPI_Put(values, 2, MPI_LONG, MPI_PROC_NULL, 99, 2, MPI_LONG, win);
  MPI_Accumulate(NULL, 0, MPI_INT, next, 0, 0, MPI_DOUBLE, MPI_SUM, win);
  MPI_Get(NULL, 0, MPI_LONG, next, 99, 0, MPI_LONG, win);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  CHECK(old[0] == rank + 1 && old[1] == 5 && untouched == -1 && requests[0] == MPI_REQUEST_NULL);
  MPI_Compare_and_swap(&untouched, &(long){10}, old, MPI_LONG, next, 1, win);
  MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, &old[1], 1, MPI_LONG, next, 1, 1, MPI_LONG, MPI_NO_OP, win);
  MPI_Win_flush(next, win);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_sync(win);
  CHECK(old[0] == 10 && old[1] == -1 && base[0] == 2 * (previous + 1));
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}

static void a_strided_put_between_post_and_wait(void) {
  int *base, values[2] = {rank + 1, rank + 2};
  MPI_Group world, origin, target;
  MPI_Datatype every_other;
  MPI_Win win;
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
  MPI_Alloc_mem(6 * sizeof *base, info, &base);
  CHECK((uintptr_t)base % 65536 == 0);
  memset(base, 0, 6 * sizeof *base);
  MPI_Win_create(base, 6 * sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
  MPI_Type_commit(&every_other);
  MPI_Win_get_group(win, &world);
  MPI_Group_incl(world, 1, &previous, &origin);
  MPI_Group_incl(world, 1, &next, &target);
  MPI_Win_post(origin, 0, win);
  MPI_Win_start(target, 0, win);
  MPI_Put(values, 2, MPI_INT, next, 1, 3, every_other, win);
  MPI_Win_complete(win);
  MPI_Win_wait(win);
  CHECK(!memcmp(base, (int[]){0, previous + 1, 0, previous + 2, 0, 0}, 6 * sizeof *base));
  MPI_Win_free(&win);
  MPI_Free_mem(base);
}

static void a_shared_window(void) {
  int *mine, *lowest, unit;
  MPI_Aint bytes;
  MPI_Win win;
  MPI_Win_allocate_shared(rank * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &mine, &win);
  if (rank) *mine = 100 * rank;
  MPI_Win_fence(0, win);
  MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &lowest);
  CHECK(bytes == sizeof(int) && unit == sizeof(int) && lowest[0] == 100 && lowest[1] == 200);
  MPI_Win_shared_query(win, 0, &bytes, &unit, &lowest);
  CHECK(bytes == 0 && lowest == NULL);
  MPI_Win_free(&win);
}

static int record_deletion(MPI_Win win, int key, void *value, void *sum) {
  char name[MPI_MAX_OBJECT_NAME];
  int length;
  MPI_Win_get_name(win, name, &length);
  CHECK(key != MPI_KEYVAL_INVALID && !strcmp(name, "größe") && length == 7);
  *(int *)sum += *(int *)value;
  return MPI_SUCCESS;
}

static void attributes_and_hints(void) {
  int memory[3], key, found, deleted = 0, one = 1, ten = 10, *value;
  char text[MPI_MAX_OBJECT_NAME];
  MPI_Aint *bytes;
  MPI_Info info;
  MPI_Win win;
  MPI_Info_create(&info);
  MPI_Info_set(info, "no_locks", "true");
  MPI_Win_create(memory, sizeof memory, 4, info, MPI_COMM_SELF, &win);
  MPI_Info_free(&info);
  MPI_Win_get_info(win, &info);
  MPI_Info_get(info, "no_locks", sizeof text - 1, text, &found);
  CHECK(found && !strcmp(text, "true"));
  MPI_Win_get_attr(win, MPI_WIN_BASE, &value, &found);
  MPI_Win_get_attr(win, MPI_WIN_SIZE, &bytes, &found);
  CHECK(found && value == memory && *bytes == sizeof memory);
  MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &value, &found);
  CHECK(*value == MPI_WIN_FLAVOR_CREATE);
  MPI_Win_set_name(win, "größe");
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, record_deletion, &key, &deleted);
  MPI_Win_set_attr(win, key, &one);
  MPI_Win_set_attr(win, key, &ten);
  MPI_Win_get_attr(win, key, &value, &found);
  CHECK(found && value == &ten && deleted == 1);
  MPI_Win_free_keyval(&key);
  MPI_Win_free(&win);
  MPI_Win_get_name(win, text, &found);
  CHECK(deleted == 11 && !strcmp(text, "MPI_WIN_NULL"));
}

enum { THREADS = 3, TURNS = 200 };

static void *count(void *win) {
  int is_main, old;
  MPI_Is_thread_main(&is_main);
  CHECK(!is_main);
  for (int turn = 0; turn < TURNS; turn++) {
    MPI_Fetch_and_op(&(int){1}, &old, MPI_INT, 0, 0, MPI_SUM, win);
    MPI_Win_flush(0, win);
  }
  return NULL;
}

static void calls_from_native_threads(void) {
  int *total;
  pthread_t threads[THREADS];
  MPI_Win win;
  MPI_Win_allocate(sizeof *total, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &total, &win);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, count, win);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  MPI_Win_unlock_all(win);
  MPI_Barrier(MPI_COMM_WORLD);
  CHECK(rank != 0 || *total == size * THREADS * TURNS);
  MPI_Win_free(&win);
}

int main(void) {
  start();
  arithmetic_in_a_window_on_the_stack();
  absolute_addresses_and_a_dynamic_window();
  large_counts_requests_and_null_targets();
  a_strided_put_between_post_and_wait();
  a_shared_window();
  attributes_and_hints();
  calls_from_native_threads();
  return finish();
}

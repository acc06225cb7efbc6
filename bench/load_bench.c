/* One-sided benchmarks beyond rma_bench.c: load_bench TEST...
 *
 * The twin of LoadBench.java, with rma_bench.c's CSV and data checks.
 * lock_contention runs on any number of ranks, and the others on two. */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ORIGIN, TARGET };
enum { BLOCKS = 1 << 17, DEPTH = 1024, MAX_THREADS = 2, WARM_UPS = 3, ROUNDS = 5 };
static const double ROUND_S = 0.3;

static int rank, size, wrong, threads;
static MPI_Win win;
static int64_t *mem, *buf;
static double fairness;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

/* Every rank increments one counter under an exclusive lock. Mops/s in all. */
static double lock_contention(void) {
    int64_t count = 0, total, least, value;
    double start = now();
    for (; now() - start < ROUND_S; count++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Get(&value, 1, MPI_INT64_T, 0, 0, 1, MPI_INT64_T, win);
        MPI_Win_flush(0, win);
        value++;
        MPI_Put(&value, 1, MPI_INT64_T, 0, 0, 1, MPI_INT64_T, win);
        MPI_Win_unlock(0, win);
    }
    MPI_Allreduce(&count, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    double seconds = now() - start;
    MPI_Allreduce(&count, &least, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    fairness = (double)least * size / total;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    wrong |= rank == 0 && mem[0] != total;
    MPI_Win_unlock(rank, win);
    return total / seconds / 1e6;
}

static void *put_batches(void *batches) {
    int64_t *count = batches, first = *count * DEPTH;
    double start = now();
    for (*count = 0; now() - start < ROUND_S; ++*count) {
        for (int64_t i = first; i < first + DEPTH; i++)
            MPI_Put(buf + i, 8, MPI_BYTE, TARGET, i * 8, 8, MPI_BYTE, win);
        MPI_Win_flush(TARGET, win);
    }
    return NULL;
}

static void expect_puts(int64_t count, int stride) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    for (int64_t i = 0; rank == TARGET && i < count * stride; i++)
        wrong |= mem[i] != (i % stride ? 0 : i / stride + 1);
    MPI_Win_unlock(rank, win);
}

/* Each of the origin's threads does batches of 8-byte puts and a flush. Mops/s in all. */
static double thread_rate(void) {
    int64_t batches[MAX_THREADS], total = 0;
    pthread_t ids[MAX_THREADS];
    double start = now();
    if (rank == ORIGIN) {
        MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win);
        for (int t = 0; t < threads; t++) {
            batches[t] = t;
            pthread_create(ids + t, NULL, put_batches, batches + t);
        }
        for (int t = 0; t < threads; t++) {
            pthread_join(ids[t], NULL);
            total += batches[t];
        }
        MPI_Win_unlock(TARGET, win);
    }
    double seconds = now() - start;
    expect_puts((int64_t)threads * DEPTH, 1);
    return total * DEPTH / seconds / 1e6;
}

/* 1 MiB of packed 8-byte blocks into every other word, and a flush. Microseconds. */
static double strided_put(void) {
    int64_t count = 0;
    double start = now(), seconds = 0;
    if (rank == ORIGIN) {
        MPI_Datatype every_other;
        MPI_Type_vector(BLOCKS, 1, 2, MPI_INT64_T, &every_other);
        MPI_Type_commit(&every_other);
        MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, win);
        for (; (seconds = now() - start) < ROUND_S; count++) {
            MPI_Put(buf, BLOCKS, MPI_INT64_T, TARGET, 0, 1, every_other, win);
            MPI_Win_flush(TARGET, win);
        }
        MPI_Win_unlock(TARGET, win);
        MPI_Type_free(&every_other);
    }
    expect_puts(BLOCKS, 2);
    return count ? seconds / count * 1e6 : 0;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void report(const char *name, int bytes, double *values, const char *unit) {
    qsort(values, ROUNDS, sizeof *values, ascending);
    if (rank != ORIGIN) return;
    if (wrong) printf("%s,%d,WRONG,%s\n", name, bytes, unit);
    else printf("%s,%d,%.4f,%s\n", name, bytes, values[ROUNDS / 2], unit);
    fflush(stdout);
}

static void measure(const char *name, int bytes, double (*round)(void), const char *unit) {
    double values[ROUNDS], shares[ROUNDS];
    for (int i = -WARM_UPS; i < ROUNDS; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
        memset(mem, 0, 16 * BLOCKS);
        MPI_Win_unlock(rank, win);
        MPI_Barrier(MPI_COMM_WORLD);
        values[i < 0 ? 0 : i] = round();
        shares[i < 0 ? 0 : i] = fairness;
    }
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    report(name, bytes, values, unit);
    if (round == lock_contention) report("lock_fairness", bytes, shares, "share");
}

int main(int argc, char **argv) {
    int level = MPI_THREAD_SINGLE, provided;
    for (int a = 1; a < argc; a++)
        if (!strncmp(argv[a], "thread_rate", 11)) level = MPI_THREAD_MULTIPLE;
    MPI_Init_thread(&argc, &argv, level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_allocate(16 * BLOCKS, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &mem, &win);
    if (provided < level || !(buf = malloc(8 * BLOCKS))) MPI_Abort(MPI_COMM_WORLD, 2);
    for (int64_t i = 0; i < BLOCKS; i++) buf[i] = i + 1;

    if (rank == ORIGIN) puts("test,bytes,value,unit");
    for (int a = 1; a < argc; a++) {
        if (!strcmp(argv[a], "lock_contention")) measure(argv[a], 8, lock_contention, "Mops/s");
        else if (!strcmp(argv[a], "strided_put")) measure(argv[a], 8 * BLOCKS, strided_put, "us");
        else if (!strcmp(argv[a], "thread_rate_1") || !strcmp(argv[a], "thread_rate_2")) {
            threads = argv[a][12] - '0';
            measure(argv[a], 8, thread_rate, "Mops/s");
        } else {
            fprintf(stderr, "unknown test: %s\n", argv[a]);
            MPI_Abort(MPI_COMM_WORLD, 2);
        }
    }
    free(buf);
    MPI_Win_free(&win);
    MPI_Finalize();
    return wrong;
}

/* Messages, collectives, communicators and datatypes. For 3 ranks. */
#include "check.h"

#define WORLD MPI_COMM_WORLD
#define HOLDS(array, ...) CHECK(!memcmp(array, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__})))

static MPI_Datatype every_other;

static void the_four_probes(void) {
  int sent[3] = {rank, 1, 2}, received[3] = {0}, count, found;
  MPI_Request sends[2], receive;
  MPI_Message message;
  MPI_Status status;
  MPI_Isend(sent, 3, MPI_INT, next, 7, WORLD, &sends[0]);
  MPI_Isend(sent, 1, MPI_INT, next, 8, WORLD, &sends[1]);
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == 7 && count == 3);
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  CHECK(count == MPI_UNDEFINED);
  MPI_Mprobe(previous, 7, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Iprobe(previous, 7, WORLD, &found, &status);
  CHECK(!found);
  MPI_Mrecv(received, 3, MPI_INT, &message, &status);
  CHECK(message == MPI_MESSAGE_NULL);
  HOLDS(received, previous, 1, 2);
  while (!found) MPI_Improbe(previous, MPI_ANY_TAG, WORLD, &found, &message, &status);
  MPI_Imrecv(&received[2], 1, MPI_INT, &message, &receive);
  MPI_Wait(&receive, &status);
  CHECK(status.MPI_TAG == 8 && received[2] == previous);
  MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
  MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, &status);
  CHECK(message == MPI_MESSAGE_NO_PROC && status.MPI_SOURCE == MPI_PROC_NULL);
  MPI_Barrier(WORLD);
}

static void completing_some_of_several_requests(void) {
  int early[3] = {0}, late, index, done, indices[3];
  MPI_Request requests[3] = {MPI_REQUEST_NULL};
  MPI_Status statuses[3];
  MPI_Irecv(&late, 1, MPI_INT, previous, 2, WORLD, &requests[1]);
  MPI_Irecv(early, 2, every_other, previous, 1, WORLD, &requests[2]);
  MPI_Send((int[]){4, 5}, 2, MPI_INT, next, 1, WORLD);
  MPI_Waitany(3, requests, &index, statuses);
  CHECK(index == 2 && statuses[0].MPI_TAG == 1);
  HOLDS(early, 4, 0, 5);
  MPI_Testall(3, requests, &done, statuses);
  CHECK(!done && requests[1] != MPI_REQUEST_NULL);
  MPI_Barrier(WORLD);
  MPI_Send(&rank, 1, MPI_INT, next, 2, WORLD);
  MPI_Waitsome(3, requests, &done, indices, statuses);
  CHECK(done == 1 && indices[0] == 1 && late == previous);
  MPI_Testany(3, requests, &index, &done, statuses);
  CHECK(done && index == MPI_UNDEFINED);
}

static void collectives_in_place_and_strided(void) {
  int all[6] = {-1, -1, -1, -1, -1, -1}, sum = rank + 1, part;
  all[2 * rank] = 10 + rank;
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, every_other, WORLD);
  HOLDS(all, 10, -1, 11, -1, 12, -1);
  MPI_Scatter(all, 1, every_other, rank == 1 ? MPI_IN_PLACE : &part, 1, MPI_INT, 1, WORLD);
  CHECK(rank == 1 || part == 10 + rank);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 1, every_other, WORLD);
  HOLDS(all, 10 + rank, -1, 10 + rank, -1, 10 + rank, -1);
  MPI_Bcast(all, 2, every_other, 2, WORLD);
  HOLDS(all, 12, -1, 12, -1, 10 + rank, -1);
  MPI_Gather(&rank, 1, MPI_INT, rank ? NULL : all, 1, MPI_INT, 0, WORLD);
  if (rank == 0) HOLDS(all, 0, 1, 2);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
  MPI_Reduce(rank ? &sum : MPI_IN_PLACE, rank ? NULL : &sum, 1, MPI_INT, MPI_PROD, 0, WORLD);
  CHECK(sum == (rank ? 6 : 216));
}

static void communicators_and_groups(void) {
  int result, ranks[3];
  MPI_Comm comm;
  MPI_Group world, ends;
  MPI_Comm_split(WORLD, rank == 1 ? MPI_UNDEFINED : 0, -rank, &comm);
  CHECK((comm == MPI_COMM_NULL) == (rank == 1));
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
  MPI_Comm_compare(WORLD, comm, &result);
  CHECK(result == MPI_SIMILAR);
  MPI_Comm_free(&comm);
  MPI_Comm_group(WORLD, &world);
  MPI_Group_range_incl(world, 1, (int[][3]){{2, 0, -2}}, &ends);
  MPI_Group_translate_ranks(world, 3, (int[]){0, 1, 2}, ends, ranks);
  HOLDS(ranks, 1, MPI_UNDEFINED, 0);
  MPI_Comm_create_group(WORLD, ends, 0, &comm);
  CHECK((comm == MPI_COMM_NULL) == (rank == 1));
}

static void a_pair_type_matches_the_struct_that_defines_it(void) {
  struct { double value; int index, untouched; } sent[2] = {{1, 2, 0}, {3, 4, 0}}, got[2] = {{0, 0, 9}, {0, 0, 9}};
  MPI_Datatype own;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &own);
  MPI_Type_commit(&own);
  MPI_Sendrecv(sent, 2, own, next, 0, got, 2, MPI_DOUBLE_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
  CHECK(got[0].index == 2 && got[0].untouched == 9 && got[1].value == 3 && got[1].index == 4);
  sent[1].value = rank;
  sent[1].index = -rank;
  MPI_Allreduce(sent, got, 2, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
  CHECK(got[1].value == 2 && got[1].index == -2);
}

static void a_matched_message_outlives_its_communicator(void) {
  int received;
  MPI_Comm comm;
  MPI_Message message;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Send(&rank, 1, MPI_INT, next, 0, comm);
  MPI_Mprobe(previous, 0, comm, &message, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
  MPI_Mrecv(&received, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  CHECK(received == previous);
}

static void sizes_of_types(void) {
  int bytes;
  MPI_Count large, lower, extent;
  MPI_Datatype type;
  MPI_Type_contiguous_c((MPI_Count)1 << 32, MPI_DOUBLE_INT, &type);
  MPI_Type_size(type, &bytes);
  MPI_Type_size_c(type, &large);
  CHECK(bytes == MPI_UNDEFINED && large == (MPI_Count)12 << 32);
  MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 1}, (int[]){1, 3}, MPI_ORDER_FORTRAN, MPI_INT, &type);
  MPI_Type_get_true_extent_c(type, &lower, &extent);
  CHECK(lower == 13 * sizeof(int) && extent == 2 * sizeof(int));
}

int main(void) {
  start();
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &every_other);
  MPI_Type_commit(&every_other);
  the_four_probes();
  completing_some_of_several_requests();
  collectives_in_place_and_strided();
  communicators_and_groups();
  a_pair_type_matches_the_struct_that_defines_it();
  a_matched_message_outlives_its_communicator();
  sizes_of_types();
  return finish();
}

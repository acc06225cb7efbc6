/* Goes wrong in the way that its argument names. For 2 ranks. */
#include "check.h"

static int heard;

static void hear(MPI_Comm *comm, int *code, ...) {
  CHECK(*comm == MPI_COMM_SELF);
  heard = *code;
}

enum { RECV, SENDRECV, MRECV, WAIT, WAITANY, WAITALL, WAYS_TO_RECEIVE };

static void receive_too_much(int way) {
  int sent[] = {41, 42}, room[] = {0, 0}, tag = 10 + way, code, count, index;
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Status status = {.MPI_SOURCE = -9, .MPI_TAG = -9};
  MPI_Request request;
  MPI_Message message;
  if (way >= WAIT) MPI_Irecv(room, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
  if (way != SENDRECV) MPI_Send(sent, 2, MPI_INT, next, tag, world);
  switch (way) {
    case RECV:
      code = MPI_Recv(room, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &status);
      break;
    case SENDRECV:
      code = MPI_Sendrecv(sent, 2, MPI_INT, next, tag, room, 1, MPI_INT, previous, tag, world, &status);
      break;
    case MRECV:
      MPI_Mprobe(previous, tag, world, &message, MPI_STATUS_IGNORE);
      code = MPI_Mrecv(room, 1, MPI_INT, &message, &status);
      break;
    case WAIT:
      code = MPI_Wait(&request, &status);
      break;
    case WAITANY:
      code = MPI_Waitany(1, &request, &index, &status);
      CHECK(index == 0);
      break;
    default:
      CHECK(MPI_Waitall(1, &request, &status) == MPI_ERR_IN_STATUS);
      code = status.MPI_ERROR;
  }
  CHECK(code == MPI_ERR_TRUNCATE && status.MPI_SOURCE == previous && status.MPI_TAG == tag);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(count == 1 && room[0] == 41 && room[1] == 0);
}

static void errors_that_return(MPI_Win win) {
  int value = 0, length, pair[2];
  char text[MPI_MAX_ERROR_STRING];
  MPI_Errhandler handler;
  MPI_Datatype type;
  MPI_Request request;
  MPI_Win freed = win;
  MPI_Comm_create_errhandler(hear, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  CHECK(MPI_Win_set_errhandler(win, handler) == MPI_ERR_ERRHANDLER);
  CHECK(MPI_Put(&value, 1, MPI_INT, next, 0, 1, MPI_INT, win) == MPI_ERR_RMA_SYNC);
  CHECK(MPI_Win_lock(0, next, 0, win) == MPI_ERR_LOCKTYPE);
  CHECK(MPI_Win_lock_all(MPI_MODE_NOPUT, win) == MPI_ERR_ASSERT);
  CHECK(MPI_Win_lock_all(1, win) == MPI_ERR_ASSERT);
  MPI_Win_lock_all(0, win);
  MPI_Type_contiguous(1, MPI_INT, &type);
  CHECK(MPI_Put(&value, 1, type, next, 0, 1, MPI_INT, win) == MPI_ERR_TYPE);
  CHECK(MPI_Put(NULL, 1, MPI_INT, next, 0, 1, MPI_INT, win) == MPI_ERR_BUFFER);
  CHECK(MPI_Put(&value, -1, MPI_INT, next, 0, -1, MPI_INT, win) == MPI_ERR_COUNT);
  CHECK(MPI_Put(pair, 2, MPI_INT, next, 0, 1, MPI_INT, win) == MPI_ERR_TYPE);
  CHECK(MPI_Accumulate(&value, 1, MPI_FLOAT, next, 0, 1, MPI_FLOAT, MPI_BOR, win) == MPI_ERR_OP);
  CHECK(MPI_Get(&value, 1, MPI_INT, next, 9, 1, MPI_INT, win) == MPI_ERR_RMA_RANGE);
  MPI_Error_string(MPI_ERR_RMA_RANGE, text, &length);
  CHECK(strstr(text, "MPI_Get") && length == (int)strlen(text));
  CHECK(MPI_Win_free(&win) == MPI_ERR_RMA_SYNC && heard == 0);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);

  CHECK(MPI_Win_fence(0, freed) == MPI_ERR_WIN && heard == MPI_ERR_WIN);
  CHECK(MPI_Free_mem(&value) == MPI_ERR_BASE && heard == MPI_ERR_BASE);
  CHECK(MPI_Win_sync((MPI_Win)type) == MPI_ERR_WIN && heard == MPI_ERR_WIN);
  CHECK(MPI_Comm_rank(MPI_COMM_WORLD, NULL) == MPI_ERR_ARG);
  CHECK(MPI_Ibarrier(MPI_COMM_WORLD, &request) == MPI_ERR_UNSUPPORTED_OPERATION);
  for (int way = 0; way < WAYS_TO_RECEIVE; way++) receive_too_much(way);
  CHECK(heard == MPI_ERR_WIN);

  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  CHECK(!MPI_Win_attach(win, pair, sizeof pair) && !MPI_Win_attach(win, pair, 0));
  CHECK(MPI_Win_detach(win, pair + 1) == MPI_ERR_RMA_ATTACH);
  CHECK(!MPI_Win_detach(win, pair) && !MPI_Win_detach(win, pair));
  CHECK(MPI_Win_detach(win, pair) == MPI_ERR_RMA_ATTACH && !MPI_Win_attach(win, pair, sizeof pair));
  MPI_Win_free(&win);
}

int main(int argc, char **argv) {
  int *base;
  MPI_Win win;
  CHECK(argc == 2);
  if (!strcmp(argv[1], "early")) MPI_Barrier(MPI_COMM_WORLD);
  start();
  MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  if (!strcmp(argv[1], "return")) errors_that_return(win);
  if (rank == 1) {
    printf("rank 1 got this far");
    if (!strcmp(argv[1], "fatal")) MPI_Win_unlock(0, win);
    if (!strcmp(argv[1], "abort")) MPI_Abort(MPI_COMM_WORLD, 42);
    if (!strcmp(argv[1], "leave")) return 0;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  if (!strcmp(argv[1], "late")) MPI_Win_sync(win);
  return 0;
}

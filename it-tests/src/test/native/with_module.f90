! The mpi module, callbacks, and handles that pass through C. For 2 ranks.
module callbacks
  use mpi
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: big = 2_MPI_ADDRESS_KIND**40
  integer(MPI_ADDRESS_KIND) :: deleted = 0
  integer :: heard = 0
contains
  subroutine on_delete(win, key, value, extra, ierr)
    integer :: win, key, ierr
    integer(MPI_ADDRESS_KIND) :: value, extra
    if (win == MPI_WIN_NULL .or. key == MPI_KEYVAL_INVALID .or. extra /= -big) error stop 1
    deleted = deleted + value
    ierr = MPI_SUCCESS
  end subroutine

  subroutine on_error(win, code)
    integer :: win, code
    if (win /= MPI_WIN_NULL) heard = code
  end subroutine
end module

program with_module
  use callbacks
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    integer(c_int64_t) function attribute_in_c(win, key) bind(c)
      import
      integer(c_int), value :: win, key
    end function
  end interface
  integer :: ierr, rank, win, key, handler, length, info, index, requests(2), status(MPI_STATUS_SIZE)
  integer(MPI_ADDRESS_KIND) :: value
  type(c_ptr) :: base
  complex(8), pointer :: cell
  complex(8) :: mine
  character(20) :: text
  logical :: found

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Win_allocate(16_MPI_ADDRESS_KIND, 16, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, ierr)
  call c_f_pointer(base, cell)
  mine = cmplx(1, rank + 1, 8)
  call MPI_Win_fence(MPI_MODE_NOPRECEDE, win, ierr)
  call MPI_Accumulate(mine, 1, MPI_DOUBLE_COMPLEX, 0, 0_MPI_ADDRESS_KIND, 1, MPI_DOUBLE_COMPLEX, MPI_SUM, win, ierr)
  call MPI_Win_fence(MPI_MODE_NOSUCCEED, win, ierr)
  if (rank == 0 .and. abs(cell - (2, 3)) > 0) error stop 2

  call MPI_Win_create_keyval(MPI_WIN_DUP_FN, on_delete, key, -big, ierr)
  call MPI_Win_set_attr(win, key, big, ierr)
  call MPI_Win_set_attr(win, key, big + 1, ierr)
  call MPI_Win_get_attr(win, key, value, found, ierr)
  if (.not. found .or. value /= big + 1 .or. deleted /= big) error stop 3
  if (attribute_in_c(win, key) /= big + 1) error stop 4
  call MPI_Win_get_attr(win, MPI_WIN_SIZE, value, found, ierr)
  call MPI_Sizeof(mine, length, ierr)
  if (value /= 16 .or. length /= 16) error stop 5

  call MPI_Win_set_name(win, 'field   ', ierr)
  text = repeat('x', len(text))
  call MPI_Win_get_name(win, text, length, ierr)
  if (text /= 'field' .or. length /= 5) error stop 6
  call MPI_Info_create(info, ierr)
  call MPI_Info_set(info, ' key ', ' value ', ierr)
  call MPI_Info_get(info, 'key', len(text), text, found, ierr)
  if (.not. found .or. text /= 'value') error stop 7

  call MPI_Win_create_errhandler(on_error, handler, ierr)
  call MPI_Win_set_errhandler(win, handler, ierr)
  call MPI_Win_flush(0, win, ierr)
  if (ierr /= MPI_ERR_RMA_SYNC .or. heard /= ierr) error stop 8
  call MPI_Win_free(win, ierr)
  if (win /= MPI_WIN_NULL .or. deleted /= 2 * big + 1) error stop 9

  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(length, 1, MPI_INTEGER, MPI_ANY_SOURCE, 4, MPI_COMM_WORLD, requests(2), ierr)
  call MPI_Send(rank, 1, MPI_INTEGER, 1 - rank, 4, MPI_COMM_WORLD, ierr)
  call MPI_Waitany(2, requests, index, status, ierr)
  if (index /= 2 .or. status(MPI_SOURCE) /= 1 - rank .or. length /= 1 - rank) error stop 10
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
  call MPI_Allreduce(MPI_IN_PLACE, index, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  if (index /= 4 .or. any(MPI_STATUSES_IGNORE /= 0)) error stop 11
  call MPI_Finalize(ierr)
  if (rank == 0) print '(a)', 'ok'
end program

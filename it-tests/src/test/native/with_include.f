C     mpif.h in fixed form, with buffers of two types. For 2 ranks.
      program legacy
      implicit none
      include 'mpif.h'
      integer ierr, rank, win, cell(1)
      integer(MPI_ADDRESS_KIND) bytes, zero
      double precision began
      bytes = 4
      zero = 0
      call MPI_INIT(ierr)
      began = MPI_WTIME()
      call PMPI_COMM_RANK(MPI_COMM_WORLD, rank, ierr)
      call MPI_WIN_CREATE(cell, bytes, 4, MPI_INFO_NULL,
     &     MPI_COMM_WORLD, win, ierr)
      call MPI_WIN_FENCE(0, win, ierr)
      call MPI_PUT(rank, 1, MPI_INTEGER, 1 - rank, zero, 1,
     &     MPI_INTEGER, win, ierr)
      call MPI_PUT(began, 1, MPI_DOUBLE_PRECISION, MPI_PROC_NULL, zero,
     &     1, MPI_DOUBLE_PRECISION, win, ierr)
      call MPI_WIN_FENCE(0, win, ierr)
      call MPI_WIN_FREE(win, ierr)
      call MPI_ALLREDUCE(MPI_IN_PLACE, cell, 1, MPI_INTEGER, MPI_SUM,
     &     MPI_COMM_WORLD, ierr)
      if (cell(1) .ne. 1 .or. MPI_WTIME() .le. began) stop 1
      call MPI_FINALIZE(ierr)
      if (rank .eq. 0) print '(a)', 'ok'
      end

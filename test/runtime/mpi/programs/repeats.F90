! The same calls again and again, on a communicator and a datatype whose numbers are given out again with another meaning.
program repeats
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
#ifdef F08
  type(MPI_Comm) :: comm
  type(MPI_Datatype) :: derived
  type(MPI_Request) :: requests(3)
#else
  integer :: comm, derived, requests(3)
#endif
  integer :: world_rank, rank, round, step, which, error, sent(8) = 0, received(16), total(8) = 0

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, error)
  do round = 1, 4
    call MPI_Comm_split(MPI_COMM_WORLD, 0, world_rank * (-1)**round, comm, error)
    call MPI_Comm_rank(comm, rank, error)
    do step = 1, 60
      call MPI_Type_contiguous(1 + step / 20, MPI_INTEGER, derived, error)
      call MPI_Type_commit(derived, error)
      call MPI_Irecv(received, 8, MPI_INTEGER, MPI_ANY_SOURCE, 1, comm, requests(1), error)
      call MPI_Issend(sent, 1 + mod(step, 2), MPI_INTEGER, 1 - rank, 1, comm, requests(2), error)
      requests(3) = MPI_REQUEST_NULL
      call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, error)
      call MPI_Irecv(received, 8, MPI_INTEGER, 1 - rank, 2, comm, requests(2), error)
      call MPI_Send(sent, 1, derived, 1 - rank, 2, comm, error)
      call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, error)
      call MPI_Sendrecv(sent, 2, MPI_INTEGER, 1 - rank, 3, received, 8, MPI_INTEGER, 1 - rank, 3, comm, &
                        MPI_STATUS_IGNORE, error)
      call MPI_Allreduce(MPI_IN_PLACE, total, round, MPI_INTEGER, MPI_MAX, comm, error)
      call MPI_Type_free(derived, error)
    end do
    call MPI_Comm_free(comm, error)
  end do
  call MPI_Finalize(error)
end program

! A ring on a communicator from a session, without MPI_Init; through mpif.h, use mpi (-DUSE_MPI) or use mpi_f08 (-DUSE_F08).
#ifdef USE_F08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
program sessions
#if defined USE_F08
  use mpi_f08
  implicit none
#elif defined USE_MPI
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  HANDLE(MPI_Session) :: session
  HANDLE(MPI_Group) :: group
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Request) :: requests(2)
  integer :: rank, ranks, got, which, e

  call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session, e)
  call MPI_Group_from_session_pset(session, 'mpi://WORLD', group, e)
  call MPI_Comm_create_from_group(group, 'ring', MPI_INFO_NULL, MPI_ERRORS_RETURN, comm, e)
  call MPI_Group_free(group, e)
  call MPI_Comm_rank(comm, rank, e)
  call MPI_Comm_size(comm, ranks, e)
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, requests(1), e)
  call MPI_Isend(rank, 1, MPI_INTEGER, mod(rank + 1, ranks), 5, comm, requests(2), e)
  call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, e)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
  call MPI_Barrier(comm, e)
  call MPI_Comm_free(comm, e)
  call MPI_Session_finalize(session, e)
end program
